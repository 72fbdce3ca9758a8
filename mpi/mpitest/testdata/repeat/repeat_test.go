//go:build one && two

// Package repeat has tests that fail, and only with its build tags and its flag.
package repeat

import (
	"flag"
	"testing"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

var word = flag.String("word", "", "what a failure says")

func race(t testing.TB, world *mpi.Comm) {
	if world.Rank() > 0 {
		_ = mpi.SendValue(world, world.Rank(), 0, 0)
		return
	}
	order := 0
	for range world.Size() - 1 {
		digit, _, _ := mpi.RecvValue[int](world, mpi.AnySource, 0)
		order = 10*order + digit
	}
	if order == 3142 && testing.Short() {
		t.Fatal(*word)
	}
}

const awkward = `it's "$HOME" (a|b)* [c \d+ ` + "`e` é\t\x00!"

func TestRace(t *testing.T) {
	t.Run(awkward, func(t *testing.T) {
		for _, name := range []string{"a.b", "a.b", "a-b", "a.bc"} {
			t.Run(name, func(t *testing.T) { mpitest.Explore(t, 5, race) })
		}
	})
}

func TestRaceToo(t *testing.T) { mpitest.Explore(t, 5, race) }

func BenchmarkRace(b *testing.B) { mpitest.Explore(b, 5, race) }
