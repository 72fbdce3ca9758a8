package mpi_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// bcastAlone is a broadcast that only its root makes.
func bcastAlone(c *mpi.Comm) error {
	if c.Rank() > 0 {
		return nil
	}
	return mpi.Bcast(c, int32s(1), 0)
}

func TestALeftoverIsFoundHoweverLateItIsSent(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	eachJob(t, fewAndMany(), func(t *testing.T, j job) {
		err := j.run(t.Context(), t, func(c *mpi.Comm) error {
			if c.Rank() == 0 {
				_, _ = c.Agree(true) // which returns once all others have
			}
			return bcastAlone(c)
		})
		requireError(t, err, mpi.ErrMismatch, "rank 0 called Bcast as collective 1 on the world")
	})
}

func TestALeftoverIsExcusedByALaterRevocation(t *testing.T) {
	parallel(t)
	leaveOut(t, reliesOnTheEngine)
	for name, free := range map[string]bool{"kept": false, "freed": true} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, fewAndMany(), func(t testing.TB, world *mpi.Comm) {
				c := dup(t, world)
				require.NoError(t, cmp.Or(bcastAlone(c), world.Barrier()))
				if c.Rank() == c.Size()-1 {
					require.NoError(t, errorOf(world.Agree(true))) // all others have returned
					require.NoError(t, c.Revoke())
				} else if free {
					require.NoError(t, c.Free())
				}
			})
		})
	}
}

func TestAFailureExcusesOnlyTheLeftoversOfItsCommunicators(t *testing.T) {
	leaveOut(t, reliesOnTheEngine)
	eachJob(t, []int{4}, func(t *testing.T, j job) {
		run := func(onSurvivors bool) error {
			return j.run(t.Context(), t, func(c *mpi.Comm) error {
				err := cmp.Or(bcastAlone(c), errorOf(c.Agree(true)))
				if err != nil || c.Rank() == 3 {
					return cmp.Or(err, errBoom)
				}
				survivors, err := c.Shrink()
				if err != nil || !onSurvivors {
					return err
				}
				return bcastAlone(survivors)
			})
		}
		require.NoError(t, run(false))
		requireError(t, run(true), mpi.ErrMismatch, "Bcast as collective 1 on communicator")
	}, mpi.WithRecovery())
}
