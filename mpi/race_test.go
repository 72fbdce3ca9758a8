//go:build race

package mpi_test

// underRace has the costliest tests do less, as the race detector slows them tenfold.
const underRace = true
