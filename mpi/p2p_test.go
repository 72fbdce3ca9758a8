package mpi_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestSpecialValuesAreDistinctAndBelowMinusOne(t *testing.T) {
	values := []int{mpi.AnySource, mpi.AnyTag, mpi.ProcNull, mpi.Undefined}
	slices.Sort(values)
	require.Less(t, values[3], -1)
	require.Len(t, slices.Compact(values), 4)
}

var sendForms = map[string]func(c *mpi.Comm, buf []int32, dest, tag int) error{
	"Send":      mpi.Send[int32],
	"Ssend":     mpi.Ssend[int32],
	"SendValue": mpi.SendValue[[]int32],
	"Isend": func(c *mpi.Comm, buf []int32, dest, tag int) error {
		return mpi.WaitAll(mpi.Isend(c, buf, dest, tag))
	},
	"Issend": func(c *mpi.Comm, buf []int32, dest, tag int) error {
		return mpi.WaitAll(mpi.Issend(c, buf, dest, tag))
	},
	"SendInit": func(c *mpi.Comm, buf []int32, dest, tag int) error {
		return mpi.WaitAll(mpi.SendInit(c, buf, dest, tag).Start())
	},
}

func TestEverySendDeliversEveryLength(t *testing.T) {
	parallel(t)
	lengths := []int{0, 1, 2, 7, 8, 9, 16, 17, 255, 1023, 1024, 1025, 4096, 8191, 16384, 16385, 300_007}
	most := slices.Max(lengths)
	out, in := make([]int32, most), make([]int32, most+1)
	forms := slices.Sorted(maps.Keys(sendForms))
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		for tag, form := range forms {
			for i, n := range lengths {
				if (tag+i)%2 == 0 {
					meet()
				}
				require.NoError(t, sendForms[form](c, fill(out[:n], tag+n), 1, tag))
				clear(out[:n])
			}
		}
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		for tag, form := range forms {
			for i, n := range lengths {
				in[n] = -1
				// Half of the receives are posted before their sends, and half after.
				posted := (tag+i)%2 == 0
				if !posted {
					require.NoError(t, errorOf(c.Probe(0, tag)))
				}
				r := mpi.Irecv(c, in[:n+1], 0, tag)
				if posted {
					meet()
				}
				require.Equal(t, mpi.Status{Source: 0, Tag: tag, Count: n}, wait(t, r), form)
				requirePattern(t, in[:n], tag+n, form)
				require.EqualValues(t, -1, in[n], "%s wrote past the message", form)
			}
		}
	})
}

func TestBytesArriveAtAnyAlignment(t *testing.T) {
	data := make([]byte, 140_000)
	for i := range data {
		data[i] = byte(i % 251)
	}
	lengths := []int{1, 3, 7, 15, 31, 33, 47, 63, 65, 127, 4095, 4096, 4097, 65_537, 131_073}
	pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
		for offset, n := range lengths {
			require.NoError(t, mpi.Send(c, data[offset:][:n], 1, 0))
		}
	}, func(t testing.TB, c *mpi.Comm, _ func()) {
		buf := make([]byte, len(data))
		for offset, n := range lengths {
			require.NoError(t, errorOf(mpi.Recv(c, buf[3:][:n], 0, 0)))
			require.True(t, bytes.Equal(data[offset:][:n], buf[3:][:n]), "%d bytes", n)
		}
	})
}

func TestTagsSelectMessages(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	tags := []int{0, 1, 1 << 16, 1 << 30, math.MaxInt32}
	pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
		for i, tag := range tags {
			send(t, c, i, short, 1, tag)
		}
	}, func(t testing.TB, c *mpi.Comm, _ func()) {
		for i, tag := range slices.Backward(tags) {
			require.Equal(t, tag, expect(t, c, i, short, 0, tag).Tag)
		}
	})
}

func TestMessagesNeverOvertake(t *testing.T) {
	parallel(t)
	const messages = 200
	length := func(i int) int { return []int{1, 2000, 1, 1, 1024, 20_000, 30}[i%7] }
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		if world.Rank() > 0 {
			data, reqs := pattern(world.Rank(), 20_000), make([]mpi.Request, messages)
			for i := range reqs {
				reqs[i] = mpi.Isend(world, data[:length(i)], 0, i)
			}
			require.NoError(t, mpi.WaitAll(reqs...))
			return
		}
		next, buf := make([]int, world.Size()), make([]int32, 20_000)
		for range messages * (world.Size() - 1) {
			status, err := mpi.Recv(world, buf, mpi.AnySource, mpi.AnyTag)
			require.NoError(t, err)
			require.Equal(t, next[status.Source], status.Tag)
			require.Equal(t, length(status.Tag), status.Count)
			requirePattern(t, buf[:status.Count], status.Source)
			next[status.Source]++
		}
	})
}

func TestReceivesMatchInTheOrderOfPosting(t *testing.T) {
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		meet()
		for i := range 5 {
			require.NoError(t, mpi.Send(c, []int{i}, 1, 9))
		}
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		got := make([]int, 5)
		reqs := []mpi.Request{
			mpi.Irecv(c, got[0:1], mpi.AnySource, 9),
			mpi.Irecv(c, got[1:2], 0, 9),
			mpi.Irecv(c, got[2:3], mpi.AnySource, mpi.AnyTag),
			mpi.Irecv(c, got[3:4], 0, mpi.AnyTag),
		}
		meet()
		require.NoError(t, errorOf(mpi.Recv(c, got[4:], 0, 9)))
		require.NoError(t, mpi.WaitAll(reqs...))
		require.Equal(t, []int{0, 1, 2, 3, 4}, got)
	})
}

func TestTruncationFillsTheBufferAndConsumesTheMessage(t *testing.T) {
	cases := [][2]int{{5, 3}, {5, 0}, {1000, 999}, {long, 7}, {long, 0}, {long, long - 1}}
	pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
		for i, lengths := range cases {
			send(t, c, i, lengths[0], 1, 0)
		}
		send(t, c, 99, short, 1, 0)
	}, func(t testing.TB, c *mpi.Comm, _ func()) {
		for i, lengths := range cases {
			sent, room := lengths[0], lengths[1]
			buf := make([]int32, sent)
			status, err := mpi.Recv(c, buf[:room], 0, 0)
			requireError(t, err, mpi.ErrTruncate, "Recv", "rank 1", fmt.Sprint(sent, " elements"), fmt.Sprint("for ", room))
			require.Equal(t, mpi.Status{Count: room}, status)
			requirePattern(t, buf[:room], i)
			requireZeros(t, buf[room:])
		}
		expect(t, c, 99, short, 0, 0)
	})
}

func TestProbeDescribesWithoutReceiving(t *testing.T) {
	shortAndLong(t, func(t *testing.T, n int) {
		pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
			meet()
			send(t, c, 1, n, 1, 7)
		}, func(t testing.TB, c *mpi.Comm, meet func()) {
			absent := func(source, tag int) {
				_, found, err := c.Iprobe(source, tag)
				require.NoError(t, err)
				require.False(t, found)
			}
			absent(mpi.AnySource, mpi.AnyTag)
			meet()
			var status mpi.Status
			var err error
			for found := false; !found; {
				status, found, err = c.Iprobe(0, 7)
				require.NoError(t, err)
			}
			want := mpi.Status{Source: 0, Tag: 7, Count: n}
			require.Equal(t, want, status)
			status, err = c.Probe(mpi.AnySource, mpi.AnyTag)
			require.NoError(t, err)
			require.Equal(t, want, status)
			absent(0, 8)
			absent(1, 7)
			expect(t, c, 1, n, 0, 7)
			absent(mpi.AnySource, mpi.AnyTag)
		})
	})
}

func TestSendrecvShiftsARing(t *testing.T) {
	parallel(t)
	for _, limit := range []string{"4096", "0"} {
		t.Run("eager_limit="+limit, func(t *testing.T) {
			everywhere(t, []int{1, 2, crowd()}, func(t testing.TB, world *mpi.Comm) {
				left, right := neighbours(world)
				for _, n := range []int{0, short, 1024, long} {
					out, in := pattern(world.Rank(), n), make([]int32, n)
					for _, recv := range [][]int32{in, out} {
						status, err := mpi.Sendrecv(world, out, right, world.Rank(), recv, left, left)
						require.NoError(t, err)
						require.Equal(t, mpi.Status{Source: left, Tag: left, Count: n}, status)
						requirePattern(t, recv, left)
					}
				}
			}, mpi.WithParam("eager_limit", limit))
		})
	}
}

func TestARankSendsToItself(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	everywhere(t, []int{1, 2, crowd()}, func(t testing.TB, world *mpi.Comm) {
		me := world.Rank()
		send(t, world, 1, short, me, 0)
		r := mpi.Isend(world, pattern(2, long), me, 0)
		expect(t, world, 1, short, me, 0)
		expect(t, world, 2, long, me, 0)
		wait(t, r)
	})
}

func TestProcNullDoesNothing(t *testing.T) {
	alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
		buf, value := pattern(1, long), "kept"
		for name, form := range sendForms {
			require.NoError(t, form(c, buf, mpi.ProcNull, 0), name)
		}
		// Like any send that is over at once, these leave no operation that could be spent.
		for _, r := range []mpi.Request{mpi.Isend(c, buf, mpi.ProcNull, 0), mpi.Issend(c, buf, mpi.ProcNull, 0)} {
			require.NoError(t, mpi.WaitAll(r, r))
		}
		nothing := func(status mpi.Status, err error) {
			t.Helper()
			require.NoError(t, err)
			require.Equal(t, mpi.Status{Source: mpi.ProcNull, Tag: mpi.AnyTag}, status)
		}
		nothing(mpi.Recv(c, buf, mpi.ProcNull, 3))
		nothing(mpi.Irecv(c, buf, mpi.ProcNull, 3).Wait())
		nothing(mpi.IrecvValue(c, &value, mpi.ProcNull, 3).Wait())
		nothing(mpi.Sendrecv(c, buf, mpi.ProcNull, 3, buf, mpi.ProcNull, 3))
		nothing(c.Probe(mpi.ProcNull, 3))
		status, found, err := c.Iprobe(mpi.ProcNull, 3)
		nothing(status, err)
		require.True(t, found)
		requirePattern(t, buf, 1)
		require.Equal(t, "kept", value)
	})
}
