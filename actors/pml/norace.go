//go:build !race

package pml

func raceRelease() {}

func raceAcquire() {}
