package mpitest_test

import (
	"flag"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// The programs in races_test.go and buffering_test.go are of the kinds that the MPI Bugs Initiative classes as
// MessageRace and BufferingHazard, and of others like them. Each has a wrong form and a corrected one.

var shares = flag.Int("shares", 0, "log the share of so many seeds that finds each wrong program")

// A program is the code of a rank, in its corrected form if fixed is set.
type program func(r rank, fixed bool)

// expose requires that Explore fails the wrong form with a message that has symptom in it, and passes the other.
func expose(t *testing.T, name string, ranks int, symptom string, p program) {
	form := func(fixed bool) body {
		return func(t testing.TB, world *mpi.Comm) { p(rank{world, t}, fixed) }
	}
	t.Run(name, func(t *testing.T) {
		if *shares > 0 {
			logShare(t, ranks, form(false))
			return
		}
		t.Parallel()
		r := explore(t, ranks, form(false))
		require.True(t, r.failed, "no seed finds it")
		require.Contains(t, r.log.String(), symptom)
		mpitest.Explore(t, ranks, form(true))
	})
}

func logShare(t *testing.T, ranks int, b body) {
	found := 0
	for seed := range *shares {
		t.Setenv(seedVariable, strconv.Itoa(seed+1))
		if explore(t, ranks, b).failed {
			found++
		}
	}
	t.Logf("%5.1f%% %s", 100*float64(found)/float64(*shares), t.Name())
}

// The symptoms.
const (
	deadlock   = "deadlock"
	wrongValue = "Not equal"
)

// A rank is a communicator whose calls must succeed. A message holds its sender's number.
type rank struct {
	*mpi.Comm
	t testing.TB
}

func (r rank) must(err error) {
	if err != nil {
		r.t.Helper()
		r.t.Fatal(err)
	}
}

func (r rank) message() []int { return []int{r.Rank()} }

func (r rank) wait(req mpi.Request) { r.must(mpi.WaitAll(req)) }

func (r rank) dup() rank {
	c, err := r.Dup()
	r.must(err)
	return rank{c, r.t}
}

// A sender is a way to send, which returns when the buffer may be used again.
type sender func(r rank, dest, tag int)

func send(r rank, dest, tag int)  { r.must(mpi.Send(r.Comm, r.message(), dest, tag)) }
func isend(r rank, dest, tag int) { r.wait(mpi.Isend(r.Comm, r.message(), dest, tag)) }
func ssend(r rank, dest, tag int) { r.must(mpi.Ssend(r.Comm, r.message(), dest, tag)) }
func bsend(r rank, dest, tag int) { r.must(mpi.Bsend(r.Comm, r.message(), dest, tag)) }
func psend(r rank, dest, tag int) { r.wait(mpi.SendInit(r.Comm, r.message(), dest, tag).Start()) }

// A receiver is a way to receive, which returns the message.
type receiver func(r rank, source, tag int) int

func recv(r rank, source, tag int) int {
	buf := []int{-1}
	_, err := mpi.Recv(r.Comm, buf, source, tag)
	r.must(err)
	return buf[0]
}

func irecv(r rank, source, tag int) int {
	buf := []int{-1}
	r.wait(mpi.Irecv(r.Comm, buf, source, tag))
	return buf[0]
}

func precv(r rank, source, tag int) int {
	buf := []int{-1}
	r.wait(mpi.RecvInit(r.Comm, buf, source, tag).Start())
	return buf[0]
}

func probe(r rank, source, tag int) int {
	status, err := r.Probe(source, tag)
	r.must(err)
	return recv(r, status.Source, status.Tag)
}

func iprobe(r rank, source, tag int) int {
	for {
		status, found, err := r.Iprobe(source, tag)
		if r.must(err); found {
			return recv(r, status.Source, status.Tag)
		}
	}
}

// A mode is a way to send and a way to receive.
type mode struct {
	name string
	send sender
	recv receiver
}

var (
	// standardModes are those in which MPI may buffer a message or not.
	standardModes = []mode{
		{"Send,Recv", send, recv}, {"Send,Irecv", send, irecv}, {"Isend,Recv", isend, recv}, {"Isend,Irecv", isend, irecv},
		{"SendInit,RecvInit", psend, precv}, {"Send,Probe", send, probe},
	}
	allModes = append([]mode{{"Ssend,Recv", ssend, recv}, {"Bsend,Recv", bsend, recv}}, standardModes...)
)

// exposeIn is expose for each of some modes.
func exposeIn(t *testing.T, modes []mode, ranks int, symptom string, p func(r rank, m mode, fixed bool)) {
	for _, m := range modes {
		expose(t, m.name, ranks, symptom, func(r rank, fixed bool) { p(r, m, fixed) })
	}
}

// collectives has a call of each. Those with a root have rank 0.
var collectives = map[string]func(c *mpi.Comm) error{
	"Barrier":    (*mpi.Comm).Barrier,
	"Bcast":      func(c *mpi.Comm) error { return mpi.Bcast(c, one(), 0) },
	"Reduce":     func(c *mpi.Comm) error { return mpi.Reduce(c, one(), one(), mpi.Sum, 0) },
	"Gather":     func(c *mpi.Comm) error { return mpi.Gather(c, one(), each(c), 0) },
	"Scatter":    func(c *mpi.Comm) error { return mpi.Scatter(c, each(c), one(), 0) },
	"Scan":       func(c *mpi.Comm) error { return mpi.Scan(c, one(), one(), mpi.Sum) },
	"Exscan":     func(c *mpi.Comm) error { return mpi.Exscan(c, one(), one(), mpi.Sum) },
	"Allgather":  func(c *mpi.Comm) error { return mpi.Allgather(c, one(), each(c)) },
	"Allgatherv": func(c *mpi.Comm) error { return mpi.Allgatherv(c, one(), parts(c)) },
	"Allreduce":  func(c *mpi.Comm) error { return mpi.Allreduce(c, one(), one(), mpi.Sum) },
	"Alltoall":   func(c *mpi.Comm) error { return mpi.Alltoall(c, each(c), each(c)) },
	"Alltoallv":  func(c *mpi.Comm) error { return mpi.Alltoallv(c, parts(c), parts(c)) },
	"Ibarrier":   func(c *mpi.Comm) error { return mpi.WaitAll(c.Ibarrier()) },
}

func one() []int             { return make([]int, 1) }
func each(c *mpi.Comm) []int { return make([]int, c.Size()) }

func parts(c *mpi.Comm) [][]int { return slices.Collect(slices.Chunk(each(c), 1)) }

// either returns what the corrected form has, or else what the wrong one has.
func either[T any](fixed bool, right, wrong T) T {
	if fixed {
		return right
	}
	return wrong
}
