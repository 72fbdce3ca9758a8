package mpitest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestRaceForTheLastPlace(t *testing.T) {
	exposeIn(t, append(allModes, mode{"Send,Iprobe", send, iprobe}), 4, wrongValue, func(r rank, m mode, fixed bool) {
		if r.Rank() > 0 {
			m.send(r, 0, 0)
			return
		}
		var last int
		for source := 1; source < r.Size(); source++ {
			last = m.recv(r, either(fixed, source, mpi.AnySource), 0)
		}
		require.Equal(r.t, r.Size()-1, last)
	})
}

// Only one order of the 24 is wrong.
func TestRaceInOneOrderOfMany(t *testing.T) {
	expose(t, "Send,Recv", 5, "3142", func(r rank, fixed bool) {
		if r.Rank() > 0 {
			send(r, 0, 0)
			return
		}
		order := 0
		for source := 1; source < r.Size(); source++ {
			order = 10*order + recv(r, either(fixed, source, mpi.AnySource), 0)
		}
		require.NotEqual(r.t, 3142, order)
	})
}

func TestWildcardTakesWhatALaterReceiveNeeds(t *testing.T) {
	exposeIn(t, allModes, 3, deadlock, func(r rank, m mode, fixed bool) {
		if r.Rank() > 0 {
			m.send(r, 0, 0)
			return
		}
		m.recv(r, either(fixed, 1, mpi.AnySource), 0)
		m.recv(r, 2, 0)
	})
}

// Ranks 1 and 2 send their numbers as tags, and rank 0 receives twice from anyone.
func TestRaceThroughTags(t *testing.T) {
	const anyTag = mpi.AnyTag
	for name, tags := range map[string]struct{ wrong, right [2]int }{
		"any,1": {[2]int{anyTag, 1}, [2]int{anyTag, anyTag}},
		"any,2": {[2]int{anyTag, 2}, [2]int{1, anyTag}},
		"2,2":   {[2]int{2, 2}, [2]int{1, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			exposeIn(t, standardModes[:4], 3, deadlock, func(r rank, m mode, fixed bool) {
				if r.Rank() > 0 {
					m.send(r, 0, r.Rank())
					return
				}
				for _, tag := range either(fixed, tags.right, tags.wrong) {
					m.recv(r, mpi.AnySource, tag)
				}
			})
		})
	}
}

// Two producers each send some items to rank 0, and then tell rank 3, which passes that on. Its first notice can be
// taken for an item, unless they have a tag of their own.
func TestRaceInALoop(t *testing.T) {
	const items, notice = 10, 0
	exposeIn(t, allModes, 4, deadlock, func(r rank, m mode, fixed bool) {
		item := either(fixed, 1, notice)
		switch r.Rank() {
		case 0:
			for range 2 * items {
				m.recv(r, mpi.AnySource, item)
			}
			m.recv(r, 3, notice)
			m.recv(r, 3, notice)
		case 3:
			for producer := 1; producer <= 2; producer++ {
				m.recv(r, producer, notice)
				m.send(r, 0, notice)
			}
		default:
			for range items {
				m.send(r, 0, item)
			}
			m.send(r, 3, notice)
		}
	})
}

// Rank 0 takes it that two senders keep in step, so that each round has a message from each.
func TestRaceBetweenRounds(t *testing.T) {
	exposeIn(t, allModes, 3, wrongValue, func(r rank, m mode, fixed bool) {
		for round := range 3 {
			if tag := either(fixed, round, 0); r.Rank() > 0 {
				m.send(r, 0, tag)
			} else {
				require.Equal(r.t, 1+2, m.recv(r, mpi.AnySource, tag)+m.recv(r, mpi.AnySource, tag))
			}
		}
	})
}

// Two senders take turns by passing a token, which orders their sends but not their messages.
func TestRaceBetweenAlternatingSenders(t *testing.T) {
	const turns = 4
	exposeIn(t, append(standardModes, mode{"Bsend,Recv", bsend, recv}), 3, wrongValue, func(r rank, m mode, fixed bool) {
		for turn := range turns {
			switch sender := 1 + turn%2; r.Rank() {
			case 0:
				require.Equal(r.t, sender, m.recv(r, mpi.AnySource, 0))
			case sender:
				either(fixed, ssend, m.send)(r, 0, 0)
				m.send(r, 3-sender, 0)
			default:
				m.recv(r, sender, 0)
			}
		}
	})
}

// Rank 1 sends to rank 0, and then starts a chain of messages whose last goes there too.
func TestEffectOvertakesItsCause(t *testing.T) {
	expose(t, "Send,Recv", 6, wrongValue, func(r rank, fixed bool) {
		switch r.Rank() {
		case 0:
			require.Equal(r.t, 1, recv(r, mpi.AnySource, 0))
			recv(r, mpi.AnySource, 0)
			return
		case 1:
			either(fixed, ssend, send)(r, 0, 0)
		default:
			recv(r, r.Rank()-1, 0)
		}
		send(r, (r.Rank()+1)%r.Size(), 0)
	})
}

// A wildcard is posted before a collective, after which two ranks send.
func TestRaceForAReceiveThatSpansACollective(t *testing.T) {
	for name, collective := range collectives {
		for _, m := range []mode{{name: "Send", send: send}, {name: "Isend", send: isend}} {
			expose(t, name+","+m.name, 4, deadlock, func(r rank, fixed bool) {
				var early mpi.Request
				if r.Rank() == 1 {
					early = mpi.Irecv(r.Comm, one(), mpi.AnySource, mpi.AnyTag)
				}
				r.must(collective(r.Comm))
				switch r.Rank() {
				case 0, 2:
					m.send(r, 1, 0)
				case 1:
					irecv(r, either(fixed, mpi.AnySource, 0), mpi.AnyTag)
					r.wait(early)
				}
			})
		}
	}
}

// One rank starts its send before a collective and another after it, which does not order their messages.
func TestRaceAcrossACollective(t *testing.T) {
	for _, name := range []string{"Barrier", "Bcast", "Allreduce"} {
		expose(t, name, 3, wrongValue, func(r rank, fixed bool) {
			var early mpi.Request
			if r.Rank() == 1 {
				early = mpi.Isend(r.Comm, r.message(), 0, 0)
			}
			r.must(collectives[name](r.Comm))
			switch r.Rank() {
			case 0:
				require.Equal(r.t, 1, recv(r, either(fixed, 1, mpi.AnySource), 0))
				recv(r, mpi.AnySource, 0)
			case 1:
				r.wait(early)
			case 2:
				send(r, 0, 0)
			}
		})
	}
}

// Rank 0 sizes its buffer by one message, and may then receive another.
func TestRaceBetweenProbeAndReceive(t *testing.T) {
	expose(t, "Probe,Recv", 3, wrongValue, func(r rank, fixed bool) {
		if r.Rank() > 0 {
			send(r, 0, 0)
			return
		}
		for range 2 {
			status, err := r.Probe(mpi.AnySource, 0)
			r.must(err)
			require.Equal(r.t, status.Source, recv(r, either(fixed, status.Source, mpi.AnySource), 0))
		}
	})
}

func TestRaceInSendrecv(t *testing.T) {
	expose(t, "Sendrecv", 3, wrongValue, func(r rank, fixed bool) {
		for _, step := range []int{1, 2} {
			dest, source, got := (r.Rank()+step)%3, (r.Rank()+3-step)%3, one()
			_, err := mpi.Sendrecv(r.Comm, r.message(), dest, 0, got, either(fixed, source, mpi.AnySource), 0)
			r.must(err)
			require.Equal(r.t, source, got[0])
		}
	})
}

func TestRaceBetweenCompletions(t *testing.T) {
	expose(t, "WaitAny", 2, wrongValue, func(r rank, fixed bool) {
		if r.Rank() == 1 {
			send(r, 0, 0)
			send(r, 0, 1)
			return
		}
		reqs := []mpi.Request{mpi.Irecv(r.Comm, one(), 1, 0), mpi.Irecv(r.Comm, one(), 1, 1)}
		for n := range reqs {
			i, status, err := mpi.WaitAny(reqs)
			r.must(err)
			require.Equal(r.t, either(fixed, i, n), status.Tag)
		}
	})
}

func TestRaceThatASleepHides(t *testing.T) {
	expose(t, "Sleep", 3, wrongValue, func(r rank, fixed bool) {
		if r.Rank() > 0 {
			r.must(r.Sleep(time.Duration(r.Rank()-1) * 100 * time.Millisecond))
			send(r, 0, 0)
			return
		}
		require.Equal(r.t, 1, recv(r, either(fixed, 1, mpi.AnySource), 0))
		recv(r, mpi.AnySource, 0)
	})
}

func TestRaceBetweenTheGoroutinesOfARank(t *testing.T) {
	expose(t, "Go", 2, wrongValue, func(r rank, fixed bool) {
		if r.Rank() == 1 {
			first := r.Go(func() error { return mpi.Send(r.Comm, []int{-1}, 0, 0) })
			send(r, 0, 1)
			r.wait(first)
			return
		}
		require.Equal(r.t, 1, recv(r, 1, either(fixed, 1, mpi.AnyTag)))
		recv(r, 1, mpi.AnyTag)
	})
}
