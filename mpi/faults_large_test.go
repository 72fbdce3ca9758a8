//go:build large

package mpi_test

import "testing"

func TestLargeFaultRunsWithFailedRanks(t *testing.T) { failRanks(t, 1001, 600) }

func TestLargeFaultRunsWithKilledProcesses(t *testing.T) { killProcesses(t, 1001, 240) }

func TestLargeFaultRunsInSimulation(t *testing.T) { simulateFaults(t, 1001, 10_000) }
