package daemons

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/handshake"
)

func TestOnlyItsOwnParentAdoptsADaemon(t *testing.T) {
	plan := Plan{Secret: "secret", Include: []string{"127.0.0.0/8"}}
	plan.LaunchTimeout = time.Minute
	child, parents, err := plan.listen(t.Context())
	require.NoError(t, err)

	silent, err := net.Dial("tcp", child.Addresses[0].String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = silent.Close() })
	otherJob := plan
	otherJob.Secret = "another"
	_, err = otherJob.dial(t.Context(), child, adoption{Member: 1})
	require.ErrorIs(t, err, handshake.ErrStranger)
	_, err = plan.dial(t.Context(), contact{"a sibling's", child.Addresses}, adoption{Member: 2})
	require.ErrorIs(t, err, handshake.ErrStranger)

	conn, err := plan.dial(t.Context(), child, adoption{Member: 3})
	require.NoError(t, err)
	parent := <-parents
	require.Equal(t, 3, parent.Member)
	require.NoError(t, conn.Close())
	require.NoError(t, parent.Close())
}

func TestAddresses(t *testing.T) {
	lo, eth, docker := netip.MustParseAddr("127.0.0.1"), netip.MustParseAddr("198.18.1.2"), netip.MustParseAddr("198.18.255.1")
	own := []address{{"lo", lo}, {"docker0", docker}, {"eth0", eth}}
	require.Equal(t, []netip.Addr{docker, eth}, new(Plan).choose(own))
	require.Equal(t, []netip.Addr{eth}, (&Plan{Exclude: []string{"docker0"}}).choose(own))
	require.Equal(t, []netip.Addr{eth}, (&Plan{Include: []string{"198.18.1.0/24"}}).choose(own))
	require.Equal(t, []netip.Addr{lo}, new(Plan).choose(own[:1]))

	decoy, other := netip.AddrPortFrom(docker, 1), netip.MustParseAddrPort("198.18.1.3:1")
	require.Equal(t, []netip.AddrPort{other}, foreign([]netip.AddrPort{decoy, other}, own))
	require.Equal(t, []netip.AddrPort{decoy}, foreign([]netip.AddrPort{decoy}, own))
}

func TestScriptsSurviveAnyLoginShell(t *testing.T) {
	require.NotRegexp(t, `['\\\n!]`, installedScript+preloadScript)
}
