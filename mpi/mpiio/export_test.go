package mpiio

import (
	"io/fs"
	"os"
	"testing"
)

// SetChunkSize lets small arrays take many rounds, until the test ends.
func SetChunkSize(t testing.TB, size int) {
	old := chunkSize
	chunkSize = size
	t.Cleanup(func() { chunkSize = old })
}

// AfterEachOpen calls f whenever a process has opened a file by its name, until the test ends.
func AfterEachOpen(t testing.TB, f func()) {
	openByName = func(name string, flag int, perm fs.FileMode) (*os.File, error) {
		defer f()
		return os.OpenFile(name, flag, perm)
	}
	t.Cleanup(func() { openByName = os.OpenFile })
}
