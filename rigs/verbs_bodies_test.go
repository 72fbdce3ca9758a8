//go:build rigs && verbs

package rigs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/comm"
)

func init() {
	bodies["1MiB"] = func(c *comm.Comm) error { return cmp.Or(greet(c), transfer(c, 1<<20)) }
	bodies["20MiB"] = whileCollecting(func(c *comm.Comm) error { return transfer(c, 20<<20) })
	bodies["64MiB"] = whileCollecting(func(c *comm.Comm) error { return transfer(c, 64<<20) })
	// Buffers of every kind of transfer become garbage while others are in use.
	bodies["churn"] = whileCollecting(func(c *comm.Comm) (err error) {
		for i := 0; i < 60 && err == nil; i++ {
			err = transfer(c, 8<<(i%6*3)+8*i)
		}
		return err
	})
}

// whileCollecting runs body under one garbage collection after another.
func whileCollecting(body func(*comm.Comm) error) func(*comm.Comm) error {
	return func(c *comm.Comm) error {
		build, _ := debug.ReadBuildInfo()
		if !slices.Contains(build.Settings, debug.BuildSetting{Key: "GOEXPERIMENT", Value: "cgocheck2"}) {
			return errors.New("build this with GOEXPERIMENT=cgocheck2")
		}
		var ended atomic.Bool
		defer ended.Store(true)
		go func() {
			for !ended.Load() {
				runtime.GC()
			}
		}()
		return cmp.Or(greet(c), body(c))
	}
}

// transfer has rank 0 send rank 1 some noise, over and over. Its length is a
// prime, so a piece in the wrong place shows.
func transfer(c *comm.Comm, size int) error {
	noise, message := make([]byte, min(size, 65521)), make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(noise) // it never fails
	if c.Rank == 0 {
		for part := range slices.Chunk(message, len(noise)) {
			copy(part, noise)
		}
		return wait(send(c, message))
	}
	if err := wait(receive(c, message)); err != nil {
		return err
	}
	for part := range slices.Chunk(message, len(noise)) {
		if !bytes.HasPrefix(noise, part) {
			return fmt.Errorf("a message of %d bytes has changed", size)
		}
	}
	return nil
}
