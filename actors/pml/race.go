//go:build race

package pml

import "sync/atomic"

// The race detector sees no order through a mapping or a socket. When the
// processes of a job are virtual, this shows it that a frame's receipt follows
// its sending.
var frames atomic.Uint64

func raceRelease() { frames.Add(1) }

func raceAcquire() { frames.Load() }
