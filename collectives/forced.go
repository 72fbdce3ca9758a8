package collectives

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/suggest"
)

// Tunable lists the collectives whose algorithm can be forced.
var Tunable = [...]Name{Barrier, Bcast, Reduce, Allreduce, ReduceScatter, Gather, Scatter, Allgather, Alltoall}

// Algorithms returns the names of the algorithms for one of Tunable.
func Algorithms(collective Name) (names []string) {
	for _, name := range algorithms[collective] {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Parameter returns the name of the parameter that forces one of Tunable.
func Parameter(collective Name) string {
	if collective == ReduceScatter {
		return "coll_reduce_scatter"
	}
	return "coll_" + strings.ToLower(collective.String())
}

// Forced says which row of its table, counted from 1, each collective must use.
// The zero value forces none.
type Forced [len(Tunable)]uint8

// Set forces an algorithm, or with "auto" none.
func (f *Forced) Set(collective Name, algorithm string) error {
	row := slices.Index(algorithms[collective], algorithm) + 1
	if row == 0 && algorithm != "auto" {
		choices := append([]string{"auto"}, Algorithms(collective)...)
		return fmt.Errorf("not one of %s; did you mean %q?", strings.Join(choices, ", "), suggest.Nearest(algorithm, choices))
	}
	f[collective] = uint8(row)
	return nil
}
