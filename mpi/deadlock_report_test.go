package mpi_test

import (
	"cmp"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

var sitePattern = regexp.MustCompile(`at \S+/mpi/(\w+_test\.go):(\d+)`)

// markSites replaces each line number of these tests by the comment on that line.
func markSites(t testing.TB, report string) string {
	return sitePattern.ReplaceAllStringFunc(report, func(site string) string {
		match := sitePattern.FindStringSubmatch(site)
		source, err := os.ReadFile(match[1])
		require.NoError(t, err)
		line, err := strconv.Atoi(match[2])
		require.NoError(t, err)
		_, mark, _ := strings.Cut(strings.Split(string(source), "\n")[line-1], "// ")
		return "at " + mark
	})
}

// reports hold the whole text, up to the general advice.
var reports = map[string]struct {
	body func(c *mpi.Comm) error
	text string
}{
	"each rank in another call": {func(c *mpi.Comm) error {
		switch c.Rank() {
		case 0:
			return mpi.Ssend(c, int32s(3), 1, 10) // A
		case 1:
			return errorOf(c.Probe(2, mpi.AnyTag)) // B
		case 2:
			return errorOfBoth(mpi.RecvValue[string](c, 1, 12)) // C
		}
		return errorOf(mpi.Sendrecv(c, int32s(long), 0, 13, int32s(1), 2, 14)) // D
	}, `rank 1 waits for rank 2, which waits for rank 1: a cycle
  rank 0: Ssend of 12 bytes to rank 1 with tag 10 on the world, at A
  rank 1: Probe from rank 2 with any tag on the world, at B
  rank 2: RecvValue from rank 1 with tag 12 on the world, at C
  rank 3: Sendrecv from rank 2 with tag 14 on the world and Sendrecv of 280004 bytes to rank 0 with tag 13 on the world, at D
  nearly a match for rank 1: rank 0 sent tag 10 to rank 1 on the world`},

	"loops over requests": {func(c *mpi.Comm) error {
		reqs := []mpi.Request{mpi.Isend(c, int32s(1), mpi.ProcNull, 0)}
		for tag := range c.Rank() + 1 {
			reqs = append(reqs, mpi.Irecv(c, int32s(1), 0, tag))
		}
		if c.Rank() == 1 {
			return errorOfBoth(mpi.WaitAny(reqs[1:])) // A
		}
		var err error
		for _, result := range mpi.WaitEach(reqs) { // B
			err = cmp.Or(err, result.Err)
		}
		return err
	}, `rank 0 waits for itself
  rank 0: WaitEach for Irecv from rank 0 with tag 0 on the world, at B
  rank 2: WaitEach for Irecv from rank 0 with tag 0 on the world or Irecv from rank 0 with tag 1 on the world or 1 more, at B
  rank 3: WaitEach for Irecv from rank 0 with tag 0 on the world or Irecv from rank 0 with tag 1 on the world or 2 more, at B
  rank 1: WaitAny for Irecv from rank 0 with tag 0 on the world or Irecv from rank 0 with tag 1 on the world, at A`},

	"near matches": {func(c *mpi.Comm) error {
		if c.Rank() == 1 {
			return errorOf(mpi.Recv(c, int32s(1), 0, 7)) // A
		}
		// Rank 3's differs in two ways.
		return put(c, 1, 1, either(c.Rank() == 2, 8, 7))
	}, `rank 1 waits in Recv for rank 0, which has returned
  rank 1: Recv from rank 0 with tag 7 on the world, at A
  ranks 0,2-3: returned
  nearly a match for rank 1: rank 0 sent tag 8 to rank 1 on the world
  nearly a match for rank 1: rank 2 sent tag 7 to rank 1 on the world`},

	"message to the wrong rank": {func(c *mpi.Comm) error {
		switch c.Rank() {
		case 0:
			return put(c, 1, 2, 7)
		case 1:
			return errorOf(mpi.Recv(c, int32s(1), 0, 7)) // A
		}
		return nil
	}, `rank 1 waits in Recv for rank 0, which has returned
  rank 1: Recv from rank 0 with tag 7 on the world, at A
  ranks 0,2-3: returned
  nearly a match for rank 1: rank 0 sent tag 7 to rank 2 on the world`},

	"requests": {func(c *mpi.Comm) error {
		if c.Rank() > 1 {
			return nil
		}
		reqs := []mpi.Request{mpi.Issend(c, int32s(1), 2, 0)}
		for tag := range 11 {
			reqs = append(reqs, mpi.Irecv(c, int32s(1), 3, tag+1))
		}
		if c.Rank() == 0 {
			return mpi.WaitAll(reqs...) // A
		}
		return errorOfBoth(mpi.WaitAny(reqs[1:3])) // B
	}, `rank 0 waits in Issend for rank 2, which has returned
  rank 0: WaitAll for Issend of 4 bytes to rank 2 with tag 0 on the world and Irecv from rank 3 with tag 1 on the world and 10 more, at A
  rank 1: WaitAny for Irecv from rank 3 with tag 1 on the world or Irecv from rank 3 with tag 2 on the world, at B
  ranks 2-3: returned`},

	"non-blocking collective": {func(c *mpi.Comm) error {
		if c.Rank() == 2 {
			return errorOf(mpi.Recv(c, int32s(1), 0, 0)) // A
		}
		return errorOf(mpi.Iallreduce(c, int32s(1), int32s(1), mpi.Sum).Wait()) // B
	}, `rank 0 waits for rank 2, which waits for rank 0: a cycle
  ranks 0-1,3: Wait for Iallreduce, collective 1 on the world, at B
  rank 2: Recv from rank 0 with tag 0 on the world, at A`},

	"different collectives": {func(c *mpi.Comm) error {
		if c.Rank() == 0 {
			return mpi.Gather(c, int32s(1), int32s(4), 0) // A
		}
		return mpi.Bcast(c, int32s(1), 0) // B
	}, `rank 0 called Gather where rank 1 called Bcast
  rank 0: Gather, collective 1 on the world, at A
  ranks 1-3: Bcast, collective 1 on the world, at B`},

	"collective held up by one rank": {func(c *mpi.Comm) error {
		if c.Rank() == 3 {
			return errorOf(mpi.Recv(c, int32s(1), 3, 0)) // A
		}
		return errorOf(mpi.AllreduceValue(c, 1, mpi.Sum)) // B
	}, `rank 3 waits for itself
  ranks 0-2: AllreduceValue, collective 1 on the world, at B
  rank 3: Recv from rank 3 with tag 0 on the world, at A`},

	"derived communicator": {func(c *mpi.Comm) error {
		odd, err := c.Split(either(c.Rank()%2 == 1, mpi.Undefined, 0), -c.Rank())
		if odd == nil {
			return err
		}
		if odd.Rank() == 0 {
			return errorOf(mpi.Recv(odd, int32s(1), 1, 4)) // A
		}
		return cmp.Or(put(odd, 1, 0, 5), odd.Barrier()) // B
	}, `rank 1 waits for rank 3, which waits for rank 1: a cycle
  rank 1: Barrier, collective 1 on communicator 3.1, at B
  rank 3: Recv from rank 1 with tag 4 on communicator 3.1, at A
  ranks 0,2: returned
  (all ranks are numbered as in the world)
  nearly a match for rank 3: rank 1 sent tag 5 to rank 3 on communicator 3.1`},

	"CreateGroup with different tags": {func(c *mpi.Comm) error {
		return errorOf(c.CreateGroup(c.Group(), c.Rank()/3)) // A
	}, `rank 0 waits for rank 3, which waits for rank 0: a cycle
  rank 0: CreateGroup from rank 3 with tag 0 on the world, at A
  ranks 1-2: CreateGroup from rank 0 with tag 0 on the world, at A
  rank 3: CreateGroup from rank 0 with tag 1 on the world, at A`},

	"locks in different orders": {func(c *mpi.Comm) error {
		w := must(mpi.AllocWin[int](c, 1))
		if err := cmp.Or(either(c.Rank() < 2, w.RLock, w.Lock)(min(c.Rank(), 2)), c.Barrier()); err != nil {
			return err
		}
		if c.Rank() == 0 {
			return w.Lock(2) // A
		}
		return w.RLock(0) // B
	}, `rank 0 waits for rank 2, which waits for rank 0: a cycle
  rank 0: Lock on rank 2 in the window of communicator 0.1, held by ranks 2-3 with RLock, at A
  ranks 1-3: RLock on rank 0 in the window of communicator 0.1, held by rank 0 with Lock, at B
  (all ranks are numbered as in the world)`},

	"goroutines of a rank": {func(c *mpi.Comm) error {
		var helpers sync.WaitGroup
		defer helpers.Wait()
		left, right := neighbours(c)
		helpers.Go(func() { _, _ = mpi.Recv(c, int32s(1), right, 1) }) // A
		helpers.Go(func() { _, _ = mpi.Recv(c, int32s(1), left, 2) })  // B
		return nil
	}, `rank 0 waits for rank 1, which waits for rank 2, which waits for rank 3, which waits for rank 0: a cycle
  ranks 0-2: Recv from the next rank with tag 1 on the world, at A
  rank 3: Recv from rank 0 with tag 1 on the world, at A
  rank 0: Recv from rank 3 with tag 2 on the world, at B
  ranks 1-3: Recv from the previous rank with tag 2 on the world, at B`},

	"the job's context is no way out": {func(c *mpi.Comm) error {
		return errorOf(mpi.Recv(c.WithContext(c.Context()), int32s(1), c.Rank(), 0)) // A
	}, `rank 0 waits for itself
  ranks 0-3: Recv from itself with tag 0 on the world, at A`},
}

func TestDeadlockReports(t *testing.T) {
	t.Parallel()
	inBatch(t, func(b *batch) {
		for name, want := range reports {
			b.eachLayout(name, func(t *testing.T, j job) {
				err := j.run(t.Context(), t, want.body)
				require.ErrorIs(t, err, mpi.ErrDeadlock)
				text, _, _ := strings.Cut(markSites(t, err.Error()), "\nIf a time.AfterFunc")
				require.Equal(t, "deadlock: "+want.text, text)
			}, abortOn)
		}
	})
}

func TestCheckNamesTheLinesOfBothCalls(t *testing.T) {
	err := alone(1, checkOn).run(t.Context(), t, func(c *mpi.Comm) error {
		buf := int32s(2)
		mpi.Irecv(c, buf, 0, 0)        // A
		_ = mpi.Send(c, buf[1:], 0, 1) // B
		return nil
	})
	require.ErrorIs(t, err, mpi.ErrBuffer)
	require.Contains(t, markSites(t, err.Error()), "Send at B uses memory that Irecv at A has yet to receive into")
}

// Every collective is named with the user's line, however deep its algorithm calls.
func TestEveryCollectiveIsReportedByNameAndLine(t *testing.T) {
	for name, call := range collectiveCalls {
		if name == "Ialltoallv" {
			continue // it receives from Done, and a rank on a channel counts as alive
		}
		t.Run(name, func(t *testing.T) {
			bubble(t, func(t *testing.T) {
				err := mpi.Run(t.Context(), 5, func(c *mpi.Comm) error {
					if c.Rank() == 4 {
						return nil
					}
					return call(c, 5000)
				}, checkOn)
				requireError(t, err, mpi.ErrDeadlock, "for rank 4, which has returned")
				require.Regexp(t, `\n  ranks 0-3: [A-Z].*, collective 1 on the world, at \S+_test\.go:\d+\n`, err.Error())
			})
		})
	}
}
