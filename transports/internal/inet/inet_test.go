package inet

import (
	"context"
	"net"
	"net/netip"
	"testing"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/transporttest"
)

// bareTCP is TCP with the system's settings.
var bareTCP = Protocol{
	Name:   "tcp",
	Listen: func(at netip.AddrPort) (net.Listener, error) { return net.Listen("tcp", at.String()) },
	Dial: func(ctx context.Context, _ netip.Addr, to netip.AddrPort) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", to.String())
	},
}

var overTCP = Transport{Protocol: bareTCP}

// A loopbacks is the transport with a given engine, on interfaces that are all 127.0.0.1.
type loopbacks struct {
	Transport
	n         int
	newEngine func() (engine, error)
}

func (l loopbacks) Open(config transports.Config) ([]transports.Module, error) {
	devices := make([]device, l.n)
	for i := range devices {
		devices[i] = device{name: "lo", loopback: true, prefixes: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/8")}}
	}
	return l.open(config, place{}, devices, l.newEngine)
}

func TestConformanceOfThePlainEngine(t *testing.T) {
	transporttest.RunWithTimeout(t, loopbacks{overTCP, 1, newPlainEngine}, brief)
}
