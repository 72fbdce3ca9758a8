//go:build linux

package shm

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/transports"
)

// rally measures round trips to a real process, with both sides polling.
func rally(b *testing.B, sizes []int, serve func(*peer, []byte)) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			p, payload := openProcess(b, 0, 2, never), make([]byte, size)
			for i := range payload {
				payload[i] = byte(i) // untouched pages are all one page, and always in the cache
			}
			var returned atomic.Int64
			p.placed = func(transports.Header, error) { returned.Add(1) }
			p.frame = func(transports.Header, []byte) error {
				returned.Add(1)
				return nil
			}
			require.Empty(b, spawn(b, "polling", nil).join(b, p).Declined)
			b.SetBytes(2 * int64(size))
			b.ReportAllocs()
			// The median of short laps leaves out those in which a side had lost its core.
			trips, laps, start := int64(max(1, 32<<10/max(size, 1<<10))), []time.Duration(nil), time.Now()
			for to, served := p.to(1), int64(1); b.Loop(); served++ {
				for serve(to, payload); returned.Load() < served; {
					p.Poll()
				}
				if served%trips == 0 {
					laps, start = append(laps, time.Since(start)), time.Now()
				}
			}
			slices.Sort(laps)
			if len(laps) > 0 {
				b.ReportMetric(float64(laps[len(laps)/2])/float64(2*trips), "median-ns/way")
			}
		})
	}
}

func BenchmarkPingPong(b *testing.B) {
	rally(b, []int{8, 256, 4 << 10, 64 << 10}, func(to *peer, payload []byte) {
		_ = to.Send(transports.Header{}, payload)
	})
}

func BenchmarkStream(b *testing.B) {
	rally(b, []int{64 << 10, 256 << 10, 1 << 20, transports.MaxStream}, func(to *peer, payload []byte) {
		to.Stream(transports.Header{uint64(len(payload))}, payload, func(error) {})
	})
}

// BenchmarkSendAndPoll is the cost of the code alone: no cache line changes cores.
func BenchmarkSendAndPoll(b *testing.B) {
	job, procs := openJob(b, 2, never)
	job[1].frame = func(transports.Header, []byte) error { return nil }
	connect(b, job, procs)
	for to, payload := job[0].to(1), make([]byte, 8); b.Loop(); {
		_ = to.Send(transports.Header{}, payload)
		job[1].Poll()
	}
}
