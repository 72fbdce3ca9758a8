package mpi_test

import (
	"cmp"
	"context"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestReportSaysWhatEveryRankIsDoing(t *testing.T) {
	leaveOut(t, usesPlainGo)
	const want = `what the ranks are doing:
  rank 1: Recv from rank 0 with tag 3 on the world, at A
  rank 0: in Report, at C
  rank 2: blocked on a mutex, at B
  rank 3: returned`
	eachJob(t, []int{4}, func(t *testing.T, j job) {
		var mu sync.Mutex
		mu.Lock()
		j.sharingMemory().pass(t, func(t testing.TB, c *mpi.Comm) {
			switch c.Rank() {
			case 1:
				require.NoError(t, errorOf(mpi.Recv(c, int32s(1), 0, 3))) // A
			case 2:
				mu.Lock() // B
			case 0:
				for text := ""; !strings.HasPrefix(markSites(t, text), want); runtime.Gosched() { // until the others have got there
					var err error
					text, err = c.Report(t.Context()) // C
					require.NoError(t, err)
				}
				mu.Unlock()
				send(t, c, 0, 1, 1, 3)
			}
		})
	})
}

func TestAllRanksMayReportAtOnce(t *testing.T) {
	everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
		c := dup(t, world)
		require.NoError(t, cmp.Or(world.Barrier(), c.Revoke()))
		text, err := c.Report(t.Context())
		require.NoError(t, err)
		require.Contains(t, text, "in Report, at ")
		require.NoError(t, world.Barrier())
	})
}

func TestReportHonoursContextsAndRefusesMisuse(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	var none context.Context
	var world *mpi.Comm
	err := alone(1).run(t.Context(), t, func(c *mpi.Comm) error {
		world = c
		assert.Equal(t, context.Canceled, errorOf(c.Report(ended)))
		assert.Equal(t, context.Canceled, errorOf(c.WithContext(ended).Report(t.Context())))
		assert.ErrorIs(t, errorOf(c.Report(none)), mpi.ErrArg)
		_ = c.Abort(1)
		assert.Equal(t, mpi.ErrAborted, errorOf(c.Report(t.Context())))
		return nil
	})
	require.Error(t, err)
	for _, c := range []*mpi.Comm{nil, world} {
		requireError(t, errorOf(c.Report(t.Context())), mpi.ErrComm, "Report")
	}
}
