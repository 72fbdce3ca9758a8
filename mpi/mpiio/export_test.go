package mpiio

import "testing"

// SetChunkSize lets small arrays take many rounds, until the test ends.
func SetChunkSize(t testing.TB, size int) {
	old := chunkSize
	chunkSize = size
	t.Cleanup(func() { chunkSize = old })
}
