package mpisim_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

var zero mpisim.Platform

// noteSources returns the body that receives n messages from anyone, and notes their sources.
func noteSources(note func(string), n int) body {
	return func(c *mpi.Comm) error {
		for range n {
			status, err := mpi.Recv[byte](c, nil, mpi.AnySource, 0)
			if err != nil {
				return err
			}
			note(fmt.Sprint(status.Source))
		}
		return nil
	}
}

func TestWildcardsMatchInEveryOrder(t *testing.T) {
	sender := func(c *mpi.Comm) error { return send(c, 0, 0) }
	assert.Equal(t, []string{"123", "132", "213", "231", "312", "321"}, outcomes(t, zero, 4, func(note func(string)) body {
		return roles(noteSources(note, 3), sender, sender, sender)
	}))
}

func TestAnEffectCanOvertakeItsCause(t *testing.T) {
	const last = 7
	assert.Equal(t, []string{"17", "71"}, outcomes(t, zero, last+1, func(note func(string)) body {
		return func(c *mpi.Comm) error {
			switch rank := c.Rank(); rank {
			case 0:
				return noteSources(note, 2)(c)
			case 1:
				return errors.Join(send(c, 0, 0), send(c, 2, 0))
			default:
				return errors.Join(recv(c, rank-1, 0), send(c, (rank+1)%c.Size(), 0))
			}
		}
	}))
}

func TestAMessageThatHasArrivedCanStillLose(t *testing.T) {
	assert.Equal(t, []string{"12", "21"}, outcomes(t, zero, 3, func(note func(string)) body {
		return roles(
			func(c *mpi.Comm) error { return errors.Join(recv(c, 1, 1), send(c, 2, 1), noteSources(note, 2)(c)) },
			func(c *mpi.Comm) error { return errors.Join(send(c, 0, 0), send(c, 0, 1)) },
			func(c *mpi.Comm) error { return errors.Join(recv(c, 0, 1), send(c, 0, 0)) })
	}))
}

func TestSleepDoesNotHideARace(t *testing.T) {
	assert.Equal(t, []string{"12", "21"}, outcomes(t, zero, 3, func(note func(string)) body {
		return roles(noteSources(note, 2), func(c *mpi.Comm) error { return send(c, 0, 0) },
			func(c *mpi.Comm) error { return errors.Join(c.Sleep(100*ms), send(c, 0, 0)) })
	}))
}

func TestUnderCheckAnyMessageMayBeLate(t *testing.T) {
	assert.Equal(t, []string{"12", "21"}, outcomes(t, zero, 3, func(note func(string)) body {
		return roles(func(c *mpi.Comm) (err error) {
			for _, result := range mpi.WaitEach([]mpi.Request{mpi.Irecv[byte](c, nil, 1, 0), mpi.Irecv[byte](c, nil, 2, 0)}) {
				note(fmt.Sprint(result.Source))
				err = errors.Join(err, result.Err)
			}
			return err
		}, func(c *mpi.Comm) error { return send(c, 0, 0) }, func(c *mpi.Comm) error { return errors.Join(c.Sleep(ms), send(c, 0, 0)) })
	}, mpi.WithParam("check", "on")))
}

func TestASynchronousSendOrdersItsEffects(t *testing.T) {
	assert.Equal(t, []string{"12"}, outcomes(t, zero, 3, func(note func(string)) body {
		return roles(noteSources(note, 2),
			func(c *mpi.Comm) error { return errors.Join(mpi.Ssend[byte](c, nil, 0, 0), send(c, 2, 0)) },
			func(c *mpi.Comm) error { return errors.Join(recv(c, 1, 0), send(c, 0, 0)) })
	}))
}

func TestMessagesOfOneSenderKeepTheirOrder(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, p mpisim.Platform) {
		assert.Equal(t, []string{"[0 0 0 6 6 6]"}, outcomes(t, p, 6, func(note func(string)) body {
			return func(c *mpi.Comm) error {
				const messages = 6
				var reqs []mpi.Request
				for tag := 0; tag < messages && c.Rank() > 2; tag++ {
					reqs = append(reqs, mpi.Isend(c, make([]byte, tag%2*5000), 0, tag))
				}
				if c.Rank() > 0 {
					return mpi.WaitAll(reqs...)
				}
				next, buf := make([]int, c.Size()), make([]byte, 5000)
				for range 3 * messages {
					status, err := mpi.Recv(c, buf, mpi.AnySource, mpi.AnyTag)
					if err != nil || status.Tag != next[status.Source] {
						return errors.Join(err, fmt.Errorf("%+v has come out of turn", status))
					}
					next[status.Source]++
				}
				note(fmt.Sprint(next))
				return nil
			}
		}, mpi.WithParam("eager_limit", "4KiB")))
	})
}

// endings returns whether a job succeeds under some seed, and whether it deadlocks under some.
func endings(t *testing.T, ranks int, f body, opts ...mpi.Option) (succeeds, deadlocks bool) {
	t.Helper()
	for seed := range uint64(100) {
		_, err := mpisim.Run(context.Background(), mpisim.Config{Ranks: ranks, Seed: seed}, f, opts...)
		if err != nil {
			assert.ErrorIs(t, err, mpi.ErrDeadlock)
		}
		succeeds, deadlocks = succeeds || err == nil, deadlocks || err != nil
	}
	return succeeds, deadlocks
}

func TestSendsOfAnySizeMayBeBufferedOrNot(t *testing.T) {
	for _, size := range []int{0, 8, mb} {
		headToHead := func(c *mpi.Comm) error {
			buf := make([]byte, size)
			if err := mpi.Send(c, buf, 1-c.Rank(), 0); err != nil {
				return err
			}
			return wait(mpi.Irecv(c, buf, 1-c.Rank(), 0))
		}
		succeeds, deadlocks := endings(t, 2, headToHead)
		assert.True(t, succeeds && deadlocks, "%d bytes: %v, %v", size, succeeds, deadlocks)
		succeeds, _ = endings(t, 2, headToHead, mpi.WithParam("eager_limit", "0"))
		assert.False(t, succeeds)
	}
}

func TestCollectivesMaySynchronizeOrNot(t *testing.T) {
	for name, bcast := range map[string]body{
		"Bcast":  func(c *mpi.Comm) error { return mpi.Bcast(c, []int{1}, 0) },
		"Ibcast": func(c *mpi.Comm) error { return wait(mpi.Ibcast(c, []int{1}, 0)) },
	} {
		for _, check := range []string{"on", "off"} {
			// No algorithm makes rank 2 wait for rank 1, as the root sends to it first.
			succeeds, deadlocks := endings(t, 3, roles(bcast,
				func(c *mpi.Comm) error { return errors.Join(recv(c, 2, 0), bcast(c)) },
				func(c *mpi.Comm) error { return errors.Join(bcast(c), send(c, 1, 0)) },
			), mpi.WithParam("check", check))
			assert.True(t, succeeds && deadlocks, "%s, check %s: %v, %v", name, check, succeeds, deadlocks)
		}
	}
}

func TestRequestsCompleteInEveryOrder(t *testing.T) {
	for name, each := range map[string]func([]mpi.Request, func(int)) error{
		"WaitAny": func(reqs []mpi.Request, visit func(int)) error {
			for range reqs {
				i, _, err := mpi.WaitAny(reqs)
				if err != nil {
					return err
				}
				visit(i)
			}
			return nil
		},
		"WaitEach": func(reqs []mpi.Request, visit func(int)) (err error) {
			for i, result := range mpi.WaitEach(reqs) {
				visit(i)
				err = errors.Join(err, result.Err)
			}
			return err
		},
	} {
		assert.Equal(t, []string{"012", "021", "102", "120", "201", "210"}, outcomes(t, zero, 2, func(note func(string)) body {
			return roles(func(c *mpi.Comm) error {
				reqs := []mpi.Request{mpi.Irecv[byte](c, nil, 1, 0), mpi.Irecv[byte](c, nil, 1, 1), mpi.Irecv[byte](c, nil, 1, 2)}
				return each(reqs, func(i int) { note(fmt.Sprint(i)) })
			}, func(c *mpi.Comm) error { return errors.Join(send(c, 0, 0), send(c, 0, 1), send(c, 0, 2)) })
		}), name)
	}
}

func TestABarrierDoesNotFlushMessages(t *testing.T) {
	assert.Equal(t, []string{"false", "true"}, outcomes(t, zero, 2, func(note func(string)) body {
		return roles(func(c *mpi.Comm) error { return errors.Join(send(c, 1, 0), c.Barrier()) }, func(c *mpi.Comm) error {
			err := c.Barrier()
			_, found, probeErr := c.Iprobe(0, 0)
			note(fmt.Sprint(found))
			return errors.Join(err, probeErr, recv(c, 0, 0))
		})
	}))
}

func TestOnlyAFlushCompletesAPut(t *testing.T) {
	job := func(flush bool) func(func(string)) body {
		return func(note func(string)) body {
			return func(c *mpi.Comm) error {
				w, err := mpi.AllocWin[int](c, 1)
				if c.Rank() == 0 {
					err = errors.Join(err, w.Put([]int{1}, 1, 0))
				}
				if flush {
					err = errors.Join(err, w.FlushAll())
				}
				if err = errors.Join(err, c.Barrier()); c.Rank() == 1 {
					note(fmt.Sprint(w.Local()[0]))
				}
				return errors.Join(err, w.Free())
			}
		}
	}
	assert.Equal(t, []string{"0", "1"}, outcomes(t, zero, 2, job(false)))
	assert.Equal(t, []string{"1"}, outcomes(t, zero, 2, job(true)))
}

func TestAPutMayComeAfterALaterUpdate(t *testing.T) {
	assert.Equal(t, []string{"0", "7"}, outcomes(t, zero, 2, func(note func(string)) body {
		return func(c *mpi.Comm) error {
			w, err := mpi.AllocWin[int](c, 1)
			if c.Rank() == 0 {
				putErr := w.Put([]int{7}, 1, 0)
				old, swapErr := w.Swap(1, 1, 0)
				note(fmt.Sprint(old))
				err = errors.Join(err, putErr, swapErr)
			}
			return errors.Join(err, w.Free())
		}
	}))
}

func TestTheGoroutinesOfARankInterleave(t *testing.T) {
	assert.Len(t, outcomes(t, zero, 2, func(note func(string)) body {
		return roles(func(c *mpi.Comm) error {
			twice := func(tag int) mpi.Request {
				return c.Go(func() error { return errors.Join(send(c, 1, tag), send(c, 1, tag)) })
			}
			return mpi.WaitAll(twice(1), twice(2))
		}, func(c *mpi.Comm) error {
			for range 4 {
				status, err := mpi.Recv[byte](c, nil, 0, mpi.AnyTag)
				if note(fmt.Sprint(status.Tag)); err != nil {
					return err
				}
			}
			return nil
		})
	}), 6)
}

func TestNoRankIsKeptWaitingForEver(t *testing.T) {
	for seed := range uint64(30) {
		run(t, mpisim.Config{Ranks: 3, Seed: seed}, serverUntilStopped(0))
	}
}

// serverUntilStopped returns the body in which rank 0 answers rank 1, until rank 2 has slept and sent.
func serverUntilStopped(sleep time.Duration) body {
	const stop = 1
	return roles(func(c *mpi.Comm) error {
		for {
			status, err := mpi.Recv[byte](c, nil, mpi.AnySource, 0)
			if err != nil || status.Source == 2 {
				return errors.Join(err, recv(c, 1, 0), send(c, 1, stop))
			}
			if err := send(c, 1, 0); err != nil {
				return err
			}
		}
	}, func(c *mpi.Comm) error {
		for {
			err := send(c, 0, 0)
			if status, recvErr := mpi.Recv[byte](c, nil, 0, mpi.AnyTag); err != nil || recvErr != nil || status.Tag == stop {
				return errors.Join(err, recvErr)
			}
		}
	}, func(c *mpi.Comm) error { return errors.Join(c.Sleep(sleep), send(c, 0, 0)) })
}
