//go:build unix

package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestServersOfTwoBuilds(t *testing.T) {
	s := mustParse(t, "-baseline", "../..", "-brief", "-rounds", "3", "-launches", "2", "-only", "^exchange/(goroutines|shm)/8$")
	systems, err := s.build(t.Context(), "../..", t.TempDir(), nil)
	require.NoError(t, err)

	t.Run("every round gives a ratio", func(t *testing.T) {
		measured, err := s.measure(t.Context(), s.plan(s.rows(), systems))
		require.NoError(t, err)
		require.Len(t, measured.ratios, 2)
		for _, ratios := range measured.ratios {
			require.Len(t, ratios, 3)
		}
	})
	t.Run("a failed run has the program's message", func(t *testing.T) {
		server, err := startServer(t.Context(), runner{systems[0], shm, 2}, s.timeout)
		require.NoError(t, err)
		_, err = server.run([]string{"lag"})
		require.ErrorContains(t, err, `there is no test "lag"`)
	})
	t.Run("a named tuning that fails is left out", func(t *testing.T) {
		broken := *systems[1]
		broken.launcher, broken.tuning.name = scripts(t, map[string]string{"fail": "exit 1"})+"/fail", "broken"
		measured, err := s.measure(t.Context(), s.plan(s.rows(), append(systems, &broken)))
		require.NoError(t, err)
		require.Len(t, measured.ratios, 2)
	})
}
