//go:build large

package main

import "testing"

func TestLargeSimulationsRepeatThemselves(t *testing.T) { compareSimulations(t, 1, 1000) }
