//go:build large && linux

package mpi_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/mpi"
)

const gibibyte = 1 << 30

// arena is all the memory of the large messages. It is taken once, as fresh pages are slow.
var arena = sync.OnceValue(func() []uint64 { return make([]uint64, 10*gibibyte/8) })

func init() { patience = 30 * time.Minute }

// stamp writes numbers that differ by place and by seed.
func stamp(buf []uint64, seed uint64) []uint64 {
	for i := range buf {
		buf[i] = seed<<40 + uint64(i)
	}
	return buf
}

func requireStamp(t testing.TB, buf []uint64, seed uint64) {
	t.Helper()
	requireEach(t, buf, func(i int) uint64 { return seed<<40 + uint64(i) })
}

func asBytes(buf []uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(buf))), 8*len(buf))
}

// sendLarge sends the words as bytes, so that the count is as large as the size.
func sendLarge(t *testing.T, words int) {
	out, in := stamp(arena()[:words], 1), arena()[words:2*words]
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		clear(in)
		j.pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
			require.NoError(t, mpi.Send(c, asBytes(out), 1, 0))
		}, func(t testing.TB, c *mpi.Comm, _ func()) {
			probed, err := c.Probe(0, 0)
			require.NoError(t, err)
			require.Equal(t, 8*words, probed.Count)
			require.Equal(t, probed, wait(t, mpi.Irecv(c, asBytes(in), 0, 0)))
			requireStamp(t, in, 1)
		})
	})
}

func TestLargeMessageAbove2GiB(t *testing.T) { sendLarge(t, 2*gibibyte/8+3) }

func TestLargeMessageOf5GiB(t *testing.T) { sendLarge(t, 5*gibibyte/8) }

func TestLargeGatherAbove2GiB(t *testing.T) {
	const ranks, block = 3, gibibyte/8*3/4 + 1
	all, blocks := arena()[:ranks*block], arena()[ranks*block:]
	eachJob(t, []int{ranks}, func(t *testing.T, j job) {
		clear(all)
		j.pass(t, func(t testing.TB, world *mpi.Comm) {
			root := world.Rank() == 1
			mine := stamp(blocks[world.Rank()*block:][:block], uint64(world.Rank()+1))
			require.NoError(t, mpi.Gather(world, asBytes(mine), asBytes(either(root, nil, all)), 1))
		})
		for rank := range ranks {
			requireStamp(t, all[rank*block:][:block], uint64(rank+1))
		}
	})
}

func TestLargeNumberOfDupsOnEveryLayout(t *testing.T) {
	everywhere(t, []int{3}, func(t testing.TB, world *mpi.Comm) { requireDupsLeakNothing(t, world, 100_000) })
}

// The job runs in a process of its own, whose memory no other test has raised.
func TestLargeWindowCostsEachRankTheSame(t *testing.T) {
	body := func(c *mpi.Comm) error { return useWindow(mpi.AllocWin[int](c, 2)) }
	require.Less(t, bytesOfJob(t, 100_000, body)/100_000, 3*bytesOfJob(t, 1000, body)/1000/2)
}

func TestLargeJobOfAMillionRanks(t *testing.T) {
	const ranks, variable = 1_000_000, "MPI_TEST_MILLION"
	if os.Getenv(variable) == "" {
		// With the arena it would take 21 GiB, and when the collector frees that is not certain.
		require.NoError(t, unix.Madvise(asBytes(arena()), unix.MADV_DONTNEED))
		stdout, stderr, status := child(t, []string{"-test.v", "-test.run=^" + t.Name() + "$"}, variable+"=1")
		t.Log(stdout, stderr)
		require.Zero(t, status)
		return
	}
	require.NoError(t, alone(ranks).run(context.Background(), t, func(world *mpi.Comm) error {
		half, err := world.Split(world.Rank()%2, world.Rank())
		if err != nil {
			return err
		}
		left, right := neighbours(half)
		got := []int{half.Rank()}
		if _, err := mpi.Sendrecv(half, got, right, 0, got, left, 0); err != nil {
			return err
		}
		total, err := mpi.AllreduceValue(world, 1, mpi.Sum)
		if err == nil && (got[0] != left || total != ranks) {
			err = fmt.Errorf("got %d from rank %d and counted %d ranks", got[0], left, total)
		}
		return err
	}))
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	t.Logf("%d bytes a rank", stats.Sys/ranks)
	require.LessOrEqual(t, stats.Sys/ranks, uint64(12<<10))
}
