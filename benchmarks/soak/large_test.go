//go:build large

package main

import "testing"

// These take about a minute. The flags -simulated -compare run any number.
func TestLargeSimulationsRepeatThemselves(t *testing.T) { compareSimulations(t, 11, 80) }
