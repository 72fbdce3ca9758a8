package mpi_test

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// dropsErrors returns what a job logs whose body does, with each line as its comment.
func (j job) dropsErrors(t *testing.T, body func(c *mpi.Comm), opts ...mpi.Option) []string {
	log := newJournal()
	j.opts = append(slices.Clip(opts), log.option())
	require.NoError(t, j.run(t.Context(), t, func(c *mpi.Comm) error {
		body(c)
		return nil
	}))
	records := log.all()
	for i, text := range records {
		records[i] = markSites(t, text)
	}
	return records
}

func TestCheckLogsAMismatchThatTheProgramDrops(t *testing.T) {
	eachJob(t, []int{2}, func(t *testing.T, j job) {
		body := func(c *mpi.Comm) {
			_ = mpi.Allreduce(c, int32s(1+c.Rank()), int32s(1+c.Rank()), mpi.Sum) // A
		}
		logged := j.dropsErrors(t, body, checkOn)
		slices.Sort(logged)
		require.Len(t, logged, 2)
		for rank, who := range []string{"rank 0", "rank 1"} {
			require.Regexp(t, "^check: Allreduce on "+who+", at A: .*ranks disagree", logged[rank])
		}
		require.Empty(t, j.dropsErrors(t, body))
	})
}

func TestCheckLogsEveryKindOfMisuseAndNothingElse(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	logged := alone(2).dropsErrors(t, func(c *mpi.Comm) {
		none, _ := c.Split(mpi.Undefined, 0)
		if c.Rank() == 0 {
			return
		}
		r := mpi.Isend(c, int32s(1), 9, 0)
		_ = mpi.WaitAll(r)             // A
		_ = mpi.WaitAll(r)             // B
		_ = none.Barrier()             // C
		_, _ = c.Group().Incl(0, 1, 2) // D
		_ = get(c.WithContext(ended), 1, 0, 0)
		_ = cmp.Or(c.Revoke(), get(c, 1, 0, 0))
	}, checkOn)
	require.Equal(t, []string{
		"check: WaitAll for Isend on rank 1, at A: invalid rank: dest is 9, not 0 to 1 or ProcNull",
		"check: WaitAll on rank 1, at B: invalid request: an earlier call has already returned its result",
		"check: rank 1: Barrier, at C: invalid communicator: it is nil",
		"check: rank 1: Incl, at D: invalid rank: 2 is not a rank of a group of 2",
	}, logged)
}

func TestOneMisuseDoesNotFloodTheLogOrHideAnother(t *testing.T) {
	logged := alone(1).dropsErrors(t, func(c *mpi.Comm) {
		for range 1000 {
			_ = mpi.Send(c, int32s(1), 9, 0) // A
		}
		_ = mpi.Send(c, int32s(1), 0, -1) // B
	}, checkOn)
	require.Len(t, logged, 5)
	require.Contains(t, logged[3], "at A: invalid rank: dest is 9, not 0 to 0 or ProcNull (no more errors of this line are logged)")
	require.Contains(t, logged[4], "at B: invalid tag")

	logged = alone(1).dropsErrors(t, func(c *mpi.Comm) {
		_ = c.Free()
		for range 5 {
			for _, call := range collectiveCalls {
				_ = call(c, 1)
			}
		}
	}, checkOn)
	require.Len(t, logged, 32)
	require.True(t, strings.HasSuffix(logged[31], "(no more errors are logged)"))
}
