package main

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestOneSidedTestsValidateBetweenProcesses(t *testing.T) {
	for way, layout := range map[string]mpi.Option{"shm": mpi.WithLayout(1, 2), "tcp": mpi.WithLayout(2, 1)} {
		for test, sizes := range map[string]int{
			"put_latency": 3, "get_latency": 3, "acc_latency": 3, "fop_latency": 1, "cas_latency": 1,
		} {
			for _, flags := range []string{" -c -i 2 -x 1", " -t 1ns"} {
				require.Len(t, results(t, 2, test+flags+" -sizes 0,8,300008", layout, checked), sizes, "%s%s, %s", test, flags, way)
			}
		}
	}
}

func TestAWrongCountIsFound(t *testing.T) {
	// The last of the sabotaged iterations is the fourth.
	for _, test := range []string{"fop_latency", "cas_latency", "acc_latency"} {
		for times, want := range map[int]error{0: errWrongData, 1: nil, 2: errWrongData} {
			require.ErrorIs(t, sabotaged(t, test, func(_ *workload, iteration int, iterate func() error) (err error) {
				if iteration < 4 {
					return iterate()
				}
				for range times {
					err = cmp.Or(err, iterate())
				}
				return err
			}), want, "%s: %d additions in the last iteration", test, times)
		}
	}
}

// calls records what a rank does in an epoch.
type calls []string

func (c *calls) note(call string) error {
	*c = append(*c, call)
	return nil
}

func (c *calls) RLock(int) error   { return c.note("lock") }
func (c *calls) RUnlock(int) error { return c.note("unlock") }

func TestOnlyTheOriginIteratesAndUnderOneLock(t *testing.T) {
	o := mustParse(t, "put_latency -sizes 8")
	var made [2]calls
	require.NoError(t, mpi.Run(t.Context(), 2, func(world *mpi.Comm) error {
		mine := &made[world.Rank()]
		_, err := o.alone(world).repeat(&workload{win: mine, iterate: func() error { return mine.note("iterate") }}, 3)
		return err
	}))
	require.Equal(t, [2]calls{origin: {"lock", "iterate", "iterate", "iterate", "unlock"}}, made)
}
