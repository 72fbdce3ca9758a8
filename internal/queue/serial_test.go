package queue

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSerialKeepsTheOrderAndNeverWaits(t *testing.T) {
	var s Serial
	calls := make(chan int)
	for i := range 100 {
		s.Go(func() { calls <- i })
	}
	for i := range 100 {
		require.Equal(t, i, <-calls)
	}
}
