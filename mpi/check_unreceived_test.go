package mpi_test

import (
	"testing"

	"github.com/mpigo/mpigo/mpi"
)

func TestCheckNamesTheLineOfAnUnreceivedSend(t *testing.T) {
	err := mpi.Run(t.Context(), 2, func(c *mpi.Comm) error {
		return mpi.Send(c, []int{1}, either(c.Rank() == 1, 1, mpi.ProcNull), 5)
	}, mpi.WithParam("check", "on"))
	requireError(t, err, mpi.ErrMismatch, "sent tag 5 to rank 1 on the world, at ", "check_unreceived_test.go:11")
}
