package mpitest_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// The sum is right in whatever order the messages are matched, and Explore tries them all.
func ExampleExplore() {
	t := new(testing.T) // a test passes its own
	orders := map[string]bool{}
	mpitest.Explore(t, 4, func(t testing.TB, world *mpi.Comm) {
		if world.Rank() > 0 {
			if err := mpi.SendValue(world, world.Rank(), 0, 0); err != nil {
				t.Fatal(err)
			}
			return
		}
		sum, order := 0, ""
		for range world.Size() - 1 {
			n, status, err := mpi.RecvValue[int](world, mpi.AnySource, 0)
			if err != nil {
				t.Fatal(err)
			}
			sum, order = sum+n, order+fmt.Sprint(status.Source)
		}
		if orders[order] = true; sum != 6 {
			t.Errorf("the sum is %d", sum)
		}
	})
	fmt.Println("failed:", t.Failed())
	fmt.Println(slices.Sorted(maps.Keys(orders)))
	// Output:
	// failed: false
	// [123 132 213 231 312 321]
}
