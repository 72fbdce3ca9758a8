package tcp

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/internal/ports"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/transporttest"
)

func TestConformance(t *testing.T) {
	transporttest.RunWithTimeout(t, Transport{}, pace.Brief(time.Second))
}

func TestPortRangeThatIsTaken(t *testing.T) {
	taken, err := listen(netip.MustParseAddrPort("127.0.0.1:0"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = taken.Close() })
	port := taken.Addr().(*net.TCPAddr).AddrPort().Port()
	_, err = Transport{Include: []string{"127.0.0.1/32"}, Ports: ports.Range{First: port, Last: port}}.
		Open(transports.Config{Secret: []byte("secret"), Timeout: time.Minute})
	require.ErrorContains(t, err, "no port of port_range")
}
