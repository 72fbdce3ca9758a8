package ports

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Range{"any": {}, "80": {80, 80}, "40000 - 40099": {40000, 40099}, "1-65535": {1, 65535}} {
		got, err := Parse(text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for _, text := range []string{"", "0", "0-9", "9-8", "1-65536", "-5", "5-", "1-2-3", "http"} {
		_, err := Parse(text)
		require.ErrorContains(t, err, "rising range", text)
	}
}

func TestListenTriesEachPortOnce(t *testing.T) {
	taken := errors.New("taken")
	var tried []uint16
	only := func(free uint16) func(uint16) (uint16, error) {
		return func(port uint16) (uint16, error) {
			tried = append(tried, port)
			if port != free {
				return 0, taken
			}
			return port, nil
		}
	}
	top := Range{65533, 65535}
	_, err := Listen(top, only(1))
	require.ErrorIs(t, err, taken)
	require.ErrorContains(t, err, "port_range 65533-65535")
	require.ElementsMatch(t, []uint16{65533, 65534, 65535}, tried)

	for free, r := range map[uint16]Range{65533: top, 65535: top, 0: {}} {
		port, err := Listen(r, only(free))
		require.NoError(t, err)
		require.Equal(t, free, port)
	}
}
