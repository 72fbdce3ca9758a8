package npb

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

func TestTimeIsThatOfTheSlowestRankOnTheClockOfTheJob(t *testing.T) {
	_, err := mpisim.Run(t.Context(), mpisim.Config{Ranks: 3, Platform: mpisim.Platform{Latency: 1}}, func(world *mpi.Comm) error {
		elapsed, err := Time(world, func() error { return world.Sleep(time.Duration(world.Rank()) * time.Hour) })
		assert.Equal(t, 2*time.Hour, elapsed)
		return err
	})
	require.NoError(t, err)
}
