package mpi_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestAnErrorNamesTheUsersLineAndTheCulprit(t *testing.T) {
	type body struct {
		Mass float64
		Meta [2]struct{ Name string }
	}
	alone(1).pass(t, func(t testing.TB, world *mpi.Comm) {
		_, file, line, _ := runtime.Caller(0)
		err := mpi.Bcast(world, []body{{}}, 0)
		require.ErrorContains(t, err, fmt.Sprintf("Bcast on rank 0, at %s:%d: wrong type", file, line+1))
		require.ErrorContains(t, err, "holds pointers (field Meta.Name is a string)")

		err = mpi.Allgatherv(world, []int{1}, mpi.Parts([]int{1, 2}, []int{1}))
		require.ErrorContains(t, err, "Parts returns nil unless")
	})
}

func TestAnErrorOfARequestNamesTheCallThatTookIt(t *testing.T) {
	takers := map[string]func(r mpi.Request) error{
		"Wait":    func(r mpi.Request) error { return errorOf(r.Wait()) },                          // Wait
		"Test":    func(r mpi.Request) error { <-r.Done(); return errorOfBoth(r.Test()) },          // Test
		"WaitAll": func(r mpi.Request) error { return mpi.WaitAll(r) },                             // WaitAll
		"WaitAny": func(r mpi.Request) error { return errorOfBoth(mpi.WaitAny([]mpi.Request{r})) }, // WaitAny
	}
	for _, check := range []mpi.Option{checkOn, checkOff} {
		alone(2, check).pass(t, func(t testing.TB, c *mpi.Comm) {
			for name, take := range takers {
				send(t, c, 0, 2, c.Rank(), 0)
				for starter, r := range map[string]mpi.Request{
					"Irecv":             mpi.Irecv(c, int32s(1), c.Rank(), 0),
					"Ibcast":            mpi.Ibcast(c, int32s(1), 9),
					"Start of SendInit": mpi.SendInit(c, int32s(1), 9, 0).Start(),
				} {
					where := fmt.Sprintf("on rank %d, at %s: ", c.Rank(), name)
					require.Regexp(t, "^"+name+" for "+starter+" "+where, markSites(t, take(r).Error()))
					require.Regexp(t, "^"+name+" "+where+"invalid request", markSites(t, take(r).Error()))
				}
			}
		})
	}
}

func TestSpecialValuesAreOutOfReachOfArithmeticOnRanks(t *testing.T) {
	const maxRanks = 1 << 24
	specials := []int32{mpi.AnySource, mpi.AnyTag, mpi.ProcNull, mpi.Undefined}
	for i, special := range specials {
		require.Less(t, special, int32(-4*maxRanks))
		for _, other := range specials[:i] {
			require.Greater(t, max(special-other, other-special), int32(4*maxRanks))
		}
	}
}
