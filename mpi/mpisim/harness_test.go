package mpisim_test

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

const (
	µs = time.Microsecond
	ms = time.Millisecond
	mb = 1_000_000
)

// cluster moves a byte in a nanosecond.
var cluster = mpisim.Platform{Latency: 10 * µs, Bandwidth: 1e9}

var platforms = map[string]mpisim.Platform{
	"zero":    {},
	"cluster": cluster,
	"everything": {
		RanksPerHost: 2, Latency: 10 * µs, Bandwidth: 1e9, MemoryLatency: 200, MemoryBandwidth: 1e10,
		HostsPerSwitch: 2, UplinkLatency: µs, UplinkBandwidth: 1e9, Jitter: 30 * µs, Overhead: µs,
	},
	"one host": {RanksPerHost: 64, Latency: µs},
}

func onEachPlatform(t *testing.T, test func(*testing.T, mpisim.Platform)) {
	t.Helper()
	for name, p := range platforms {
		t.Run(name, func(t *testing.T) { test(t, p) })
	}
}

type body = func(*mpi.Comm) error

func run(t *testing.T, config mpisim.Config, f body, opts ...mpi.Option) mpisim.Result {
	t.Helper()
	result, err := mpisim.Run(context.Background(), config, f, opts...)
	require.NoError(t, err, "seed %d", config.Seed)
	return result
}

// roles returns the body in which each of the first ranks has a function of its own.
func roles(fs ...body) body {
	return func(c *mpi.Comm) error {
		if c.Rank() >= len(fs) {
			return nil
		}
		return fs[c.Rank()](c)
	}
}

func idle(*mpi.Comm) error { return nil }

// outcomes returns the distinct texts that a job gives to note, under many seeds.
func outcomes(t *testing.T, p mpisim.Platform, ranks int, job func(note func(string)) body, opts ...mpi.Option) []string {
	t.Helper()
	seen := make(map[string]bool)
	for seed := range uint64(300) {
		text := ""
		run(t, mpisim.Config{Ranks: ranks, Seed: seed, Platform: p}, job(func(s string) { text += s }), opts...)
		seen[text] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// send sends nothing but an envelope, and never waits.
func send(c *mpi.Comm, dest, tag int) error { return mpi.Bsend[byte](c, nil, dest, tag) }

func recv(c *mpi.Comm, source, tag int) error {
	_, err := mpi.Recv[byte](c, nil, source, tag)
	return err
}

func wait(req mpi.Request) error {
	_, err := req.Wait()
	return err
}

// poll calls Test until req is complete.
func poll(req mpi.Request) error {
	for {
		if _, done, err := req.Test(); done || err != nil {
			return err
		}
	}
}
