package mpi_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

func TestParamsAreThoseThatHaveBeenSet(t *testing.T) {
	has := func(want map[string]string) func(*mpi.Comm) error {
		return func(world *mpi.Comm) error {
			world.Params()["check"] = "on"
			assert.Equal(t, want, world.Params())
			return nil
		}
	}
	require.NoError(t, mpi.Run(t.Context(), 2, has(map[string]string{})))
	require.NoError(t, mpi.Run(t.Context(), 2, has(map[string]string{"eager_limit": "1KiB", "tcp_if_include": "lo"}),
		mpi.WithParam("eager_limit", "0"), mpi.WithParam("eager_limit", " 1KiB"), mpi.WithParam("btl_tcp_if_include", "lo")))

	config := mpisim.Config{Ranks: 2, Platform: mpisim.Platform{Latency: 2 * time.Microsecond}}
	_, err := mpisim.Run(t.Context(), config, has(map[string]string{"simulate": "latency=2us"}))
	require.NoError(t, err)
	require.Nil(t, (*mpi.Comm)(nil).Params())
}
