package mpi_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mpigo/mpigo/mpi"
)

// A viewMessage goes from the first rank to the last. Its shapes may differ in length.
type viewMessage struct {
	From, To shape
	Expected bool // the receive is posted first
}

func (m viewMessage) run(c *mpi.Comm) error {
	last := c.Size() - 1
	var send, receive mpi.Request
	var target []int32
	post := func() {
		if c.Rank() == last {
			var to mpi.View[int32]
			target, to = m.To.array(2)
			receive = mpi.IrecvView(c, to, 0, 0)
		}
	}
	if m.Expected {
		post()
	}
	before := c.Barrier()
	if c.Rank() == 0 {
		_, from := m.From.array(1)
		send = mpi.IsendView(c, from, last, 0)
	}
	if !m.Expected {
		before = cmp.Or(before, c.Barrier())
		post()
	}
	status, err := receive.Wait()
	if c.Rank() == last {
		truncated := len(m.From.indices) > len(m.To.indices)
		switch {
		case errors.Is(err, mpi.ErrTruncate) != truncated || status.Count != min(len(m.From.indices), len(m.To.indices)):
			return fmt.Errorf("%#v gave %+v and %v", m, status, err) //nolint:errorlint // it may be nil
		case !slices.Equal(m.To.after(2, m.From.pick(pattern(1, m.From.extent+2*guards))), target):
			return fmt.Errorf("%#v left wrong elements", m)
		case truncated:
			err = nil
		}
	}
	return cmp.Or(before, err, mpi.WaitAll(send))
}

// viewMessages has one for every pair of kinds of shape, of which some are short and some truncated.
func viewMessages(class int) *rapid.Generator[[]viewMessage] {
	return rapid.Custom(func(t *rapid.T) (messages []viewMessage) {
		for _, from := range shapeKinds {
			for _, to := range shapeKinds {
				size := drawSize(t, class)
				room := size
				room[0] = max(room[0]+rapid.SampledFrom([]int{0, 0, 0, -1, 1}).Draw(t, "more room"), 0)
				messages = append(messages, viewMessage{from(t, size), to(t, room), rapid.Bool().Draw(t, "expected")})
			}
		}
		return messages
	})
}

func TestEveryPairOfShapesIsDelivered(t *testing.T) {
	parallel(t)
	var messages []viewMessage
	for class := range sizeClasses {
		messages = append(messages, viewMessages(class).Example(class)...)
	}
	everywhere(t, []int{1, 2, crowd()}, func(t testing.TB, c *mpi.Comm) {
		for _, m := range messages {
			require.NoError(t, m.run(c))
		}
	})
}

func TestViewsAreDeliveredAsTheirIndices(t *testing.T) {
	parallel(t)
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		rapid.Check(t, func(rt *rapid.T) {
			size := drawSize(rt, rapid.IntRange(0, sizeClasses-1).Draw(rt, "class"))
			room := size
			room[1] += rapid.SampledFrom([]int{0, 0, 0, -min(size[1], 1), 1}).Draw(rt, "more room")
			kind := rapid.IntRange(0, len(shapeKinds)-1)
			m := viewMessage{shapeKinds[kind.Draw(rt, "from")](rt, size), shapeKinds[kind.Draw(rt, "to")](rt, room), rapid.Bool().Draw(rt, "expected")}
			j.opts = []mpi.Option{mpi.WithParam("eager_limit", rapid.SampledFrom([]string{"0", "4KiB", "1MiB"}).Draw(rt, "eager_limit"))}
			require.NoError(rt, j.run(t.Context(), t, m.run))
		})
	})
}

func TestViewsMatchPlainMessages(t *testing.T) {
	parallel(t)
	shortAndLong(t, func(t *testing.T, n int) {
		column, same := strided(n, 1, 2), strided(n, 1, 0)
		pair(t, func(t testing.TB, c *mpi.Comm, _ func()) {
			for _, s := range []shape{column, same, column} {
				_, v := s.array(1)
				require.NoError(t, mpi.SendView(c, v, 1, 0))
			}
			send(t, c, 3, n, 1, 0)
			require.NoError(t, mpi.Send(c, make([]float32, n), 1, 0))
			require.NoError(t, mpi.SendView(c, mpi.View[int32]{}, 1, 0))
		}, func(t testing.TB, c *mpi.Comm, _ func()) {
			for _, s := range []shape{column, same} {
				status, err := c.Probe(0, 0)
				require.NoError(t, err)
				require.Equal(t, n, status.Count)
				all, _ := s.array(1)
				buf := make([]int32, n)
				require.NoError(t, errorOf(mpi.Recv(c, buf, 0, 0)))
				require.Equal(t, s.pick(all), buf)
			}
			all, v := column.array(1)
			value, _, err := mpi.RecvValue[[]int32](c, 0, 0)
			require.NoError(t, err)
			require.Equal(t, column.pick(all), value)

			require.NoError(t, errorOf(mpi.RecvView(c, v, mpi.AnySource, mpi.AnyTag)))
			requireError(t, errorOf(mpi.RecvView(c, v, 0, 0)), mpi.ErrType, "RecvView", "float32")
			require.NoError(t, errorOf(mpi.RecvView(c, v, 0, 0)))
			require.Equal(t, column.after(1, pattern(3, n)), all)
		})
	})
}

func TestTruncationNamesTheRoomInTheView(t *testing.T) {
	alone(1).pass(t, func(t testing.TB, c *mpi.Comm) {
		_, err := mpi.SendrecvView(c, mpi.ViewOf(int32s(5)), 0, 0, mpi.Strided(int32s(99), 4, 1, 9), 0, 0)
		requireError(t, err, mpi.ErrTruncate, "SendrecvView", "has 5 elements and the buffer has room for 4")
	})
}

func TestViewsOfSeveralStreamsCrossEachOther(t *testing.T) {
	parallel(t)
	s := strided(300_001, 5, 7) // 6 MB
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		peer := 1 - c.Rank()
		theirs, _ := s.array(peer)
		all, v := s.array(c.Rank())
		require.NoError(t, errorOf(mpi.SendrecvView(c, v, peer, 0, v, peer, 0)))
		require.True(t, slices.Equal(s.after(c.Rank(), s.pick(theirs)), all))

		other, w := s.array(9)
		require.NoError(t, errorOf(mpi.SendrecvView(c, v, peer, 0, w, peer, 0)))
		own, _ := s.array(c.Rank())
		require.True(t, slices.Equal(s.after(9, s.pick(own)), other))
	})
}

func TestViewsOfOneArrayOverlapOnlyInAnElement(t *testing.T) {
	everywhere(t, []int{2}, func(t testing.TB, c *mpi.Comm) {
		const n = 2000
		buf, peer := pattern(c.Rank(), 4*n), 1-c.Rank()
		column := func(j int) mpi.View[int32] { return mpi.Strided(buf[j:], n, 1, 4) }
		require.NoError(t, mpi.WaitAll(mpi.IrecvView(c, column(0), peer, 0), mpi.IrecvView(c, column(3), peer, 1),
			mpi.IsendView(c, column(1), peer, 1), mpi.IsendView(c, column(2), peer, 0)))
		requireEach(t, buf, func(i int) int32 {
			return [...]int32{element(peer, i+2), element(c.Rank(), i), element(c.Rank(), i), element(peer, i-2)}[i%4]
		})
		require.NoError(t, errorOf(mpi.SendrecvView(c, column(0), peer, 0, column(1), peer, 0)))

		row, twice := mpi.ViewOf(buf[40:44]), mpi.Indexed(buf, []int{3, 8, 3})
		require.ErrorIs(t, errorOf(mpi.SendrecvView(c, row, peer, 0, column(1), peer, 0)), mpi.ErrBuffer)
		requireError(t, errorOf(mpi.RecvView(c, twice, peer, 0)), mpi.ErrBuffer, "twice")
		require.ErrorIs(t, mpi.WaitAll(mpi.IrecvView(c, mpi.Strided(buf, 2, 3, 2), peer, 0)), mpi.ErrBuffer)
		requireError(t, mpi.AlltoallView(c, []mpi.View[int32]{row, row}, []mpi.View[int32]{mpi.ViewOf(int32s(4)), mpi.Strided(buf[1:], 4, 1, 20)}),
			mpi.ErrBuffer, "send[", "recv[1]")
	}, mpi.WithParam("check", "on"))
}

func TestCheckFollowsTheElementsOfViews(t *testing.T) {
	for words, misuse := range map[string]func(c *mpi.Comm, buf []int32, column mpi.View[int32]) error{
		"": func(c *mpi.Comm, buf []int32, column mpi.View[int32]) error {
			r := mpi.IsendView(c, column, 0, 0)
			buf[1]++
			return cmp.Or(get(c, 4, 0, 0), mpi.WaitAll(r))
		},
		"was changed in flight": func(c *mpi.Comm, buf []int32, column mpi.View[int32]) error {
			r := mpi.IsendView(c, column, 0, 0)
			buf[8]++
			return cmp.Or(get(c, 4, 0, 0), mpi.WaitAll(r))
		},
		"that IrecvView at": func(c *mpi.Comm, buf []int32, column mpi.View[int32]) error {
			r := mpi.IrecvView(c, column, 0, 0)
			return cmp.Or(mpi.Send(c, buf[5:9], 0, 0), mpi.WaitAll(r))
		},
		"that Irecv at": func(c *mpi.Comm, buf []int32, column mpi.View[int32]) error {
			between, across := mpi.Irecv(c, buf[1:4], 0, 0), mpi.Irecv(c, buf[11:13], 0, 0)
			return cmp.Or(mpi.SendView(c, column, 0, 0), mpi.WaitAll(between, across))
		},
	} {
		err := alone(1, mpi.WithParam("check", "on")).run(t.Context(), t, func(c *mpi.Comm) error {
			buf := int32s(16)
			return misuse(c, buf, mpi.Strided(buf, 4, 1, 4))
		})
		if words == "" {
			require.NoError(t, err)
		} else {
			requireError(t, err, mpi.ErrBuffer, words)
		}
	}
}

func TestCancelledViewsAreLeftAlone(t *testing.T) {
	s := strided(waits, 1, 2)
	pair(t, func(t testing.TB, c *mpi.Comm, meet func()) {
		_, v := s.array(1)
		r := mpi.IsendView(c, v, 1, 0)
		r.Cancel()
		require.ErrorIs(t, errorOf(r.Wait()), context.Canceled)
		meet()
		send(t, c, 3, waits, 1, 0)
	}, func(t testing.TB, c *mpi.Comm, meet func()) {
		all, v := s.array(2)
		r := mpi.IrecvView(c, v, 0, 1)
		r.Cancel()
		require.ErrorIs(t, errorOf(r.Wait()), context.Canceled)
		requirePattern(t, all, 2)
		meet()
		require.NoError(t, errorOf(mpi.RecvView(c, v, 0, mpi.AnyTag)))
		require.Equal(t, s.after(2, pattern(3, waits)), all)
	})
}

func TestAlltoallViewTransposes(t *testing.T) {
	parallel(t)
	everywhere(t, []int{1, 2, 3, 18}, func(t testing.TB, c *mpi.Comm) {
		for _, rows := range []int{2, 400 / c.Size()} {
			n := rows * c.Size()
			in, out := make([]int32, rows*n), make([]int32, rows*n)
			for i := range in {
				in[i] = int32(c.Rank()*rows*n + i)
			}
			var send, recv []mpi.View[int32]
			for peer := range c.Size() {
				indices := make([]int, rows*rows)
				for i := range indices {
					indices[i] = i%rows*n + peer*rows + i/rows
				}
				send, recv = append(send, mpi.Strided(in[peer*rows:], rows, rows, n)), append(recv, mpi.Indexed(out, indices))
			}
			transposed := func(i int) int32 { return int32(i%n*n + c.Rank()*rows + i/n) }
			require.NoError(t, mpi.AlltoallView(c, send, recv))
			requireEach(t, out, transposed)
			clear(out)
			wait(t, mpi.IalltoallView(c, send, recv))
			requireEach(t, out, transposed)

			// In place, blocks change ranks and keep their order.
			wait(t, mpi.IalltoallView(c, send, send))
			requireEach(t, in, func(i int) int32 { return int32((i%n/rows*rows+i/n)*n + c.Rank()*rows + i%rows) })
			require.NoError(t, mpi.AlltoallView(c, send, send))
			requireEach(t, in, func(i int) int32 { return int32(c.Rank()*rows*n + i) })
		}
	})
}
