//go:build ofi && linux && cgo

package ofi

import (
	"bytes"
	"errors"
	"flag"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/transporttest"
)

var providers = flag.String("providers", "tcp;ofi_rxm,shm", "those to test, with commas between them")

func eachProvider(t *testing.T, test func(*testing.T, Transport)) {
	for provider := range strings.SplitSeq(*providers, ",") {
		t.Run(provider, func(t *testing.T) { test(t, Transport{Provider: provider, Software: true}) })
	}
}

func open(t *testing.T, transport Transport) []transports.Module {
	modules, err := transport.Open(transports.Config{Processes: 2, OneMachine: true, Secret: []byte("secret"), Timeout: time.Minute})
	require.NoError(t, err)
	for _, m := range modules {
		t.Cleanup(func() { require.NoError(t, m.Close()) })
	}
	return modules
}

func TestConformance(t *testing.T) {
	eachProvider(t, func(t *testing.T, transport Transport) {
		t.Run("Load", func(t *testing.T) { open(t, transport) }) // the libraries keep some files open from then on
		transporttest.Run(t, transport)
	})
}

// Go would die in a handler of libfabric, where it now panics.
func TestGoKeepsItsSignalHandlers(t *testing.T) {
	eachProvider(t, func(t *testing.T, transport Transport) {
		open(t, transport)
		var missing *Transport
		require.Panics(t, func() { t.Log(missing.Provider) })
	})
}

func openPort(t *testing.T, transport Transport) (p *port, d rdma.Description) {
	require.NoError(t, transport.withPorts(transports.Config{Processes: 2, OneMachine: true}, func(ports []*port) (err error) {
		p = ports[0]
		d, err = p.Open(rdma.Setup{IDs: 1})
		return err
	}))
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p, d
}

// startRead returns when a long read has begun to arrive. It goes on only in calls of poll.
func startRead(t *testing.T) (link rdma.Link, into []byte, poll func()) {
	from, into := bytes.Repeat([]byte{1}, 64<<20), make([]byte, 64<<20)
	t.Cleanup(func() { runtime.KeepAlive([][]byte{from, into}) })
	transport := Transport{Provider: "tcp;ofi_rxm", Software: true}
	reader, _ := openPort(t, transport)
	owner, described := openPort(t, transport)
	poll = func() {
		for _, p := range []*port{owner, reader} {
			_, err := p.Poll(make([]rdma.Completion, 1))
			require.NoError(t, err)
		}
	}
	region, err := owner.Register(from, rdma.Offered)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, region.Closer.Close()) })
	link, err = reader.NewLink(&rdma.Peer{Address: described.Address})
	require.NoError(t, err)
	require.NoError(t, link.Connect(1))
	for err = rdma.ErrBusy; errors.Is(err, rdma.ErrBusy); poll() {
		_, err = link.Post(&rdma.Request{Op: rdma.Read, Local: rdma.Span{Bytes: into}, Remote: region.Remote})
	}
	require.NoError(t, err)
	for into[0] == 0 {
		poll()
	}
	return link, into, poll
}

func TestCloseWhileAReadArrives(t *testing.T) {
	if strings.Contains(*providers, "tcp") {
		startRead(t)
	}
}

// Once a call has failed, its buffer is the caller's again.
func TestBreakEndsARead(t *testing.T) {
	if !strings.Contains(*providers, "tcp") {
		return
	}
	if closingCrashesReads() {
		t.Skip("it needs libfabric 1.18")
	}
	link, into, poll := startRead(t)
	link.Break()
	clear(into)
	for range 100 {
		poll()
	}
	require.Zero(t, bytes.Count(into, []byte{1}))
}

func TestAProviderThatIsMissingIsNamed(t *testing.T) {
	_, err := Transport{Provider: "nowhere"}.Open(transports.Config{})
	require.ErrorContains(t, err, `libfabric has no provider "nowhere" with reliable datagrams and RDMA here`)
}

func TestChoiceOfDomains(t *testing.T) {
	at := func(provider, name, address string) domain {
		prefix, _ := netip.ParsePrefix(address) // an empty one is invalid, as it should be
		return domain{provider: provider, name: name, address: prefix, emulated: strings.HasPrefix(name, "rxe")}
	}
	const tcp, verbs = "tcp;ofi_rxm", "verbs;ofi_rxm"
	sockets := []domain{
		at(tcp, "eth0", "2001:db8::1/64"), at(tcp, "eth0", "192.0.2.1/24"), at(tcp, "eth0-1", "198.51.100.1/24"), at(tcp, "eth1", "fe80::1/64"),
		at(tcp, "lo", "::1/128"), at(tcp, "lo", "127.0.0.1/8"), at("shm", "shm", ""),
	}
	after := func(first ...domain) []domain { return append(first, sockets...) }
	const software = ` is used only when the parameter "transports" names ofi`
	for _, c := range []struct {
		transport  Transport
		all        []domain
		oneMachine bool
		want       string
	}{
		{Transport{}, sockets, false, "no provider has hardware here; " + tcp + software},
		{Transport{}, after(at("psm3", "eth0", "")), false, "no provider has hardware here; psm3" + software},
		{Transport{}, after(at(verbs, "mlx5_0", "10.0.0.1/8"), at("cxi", "cxi0", "")), false, "cxi0 on cxi"},
		{Transport{Software: true}, after(at("tcp", "lo", "127.0.0.1/8")), true, "lo on tcp;ofi_rxm's 127.0.0.0/8"},
		{Transport{Software: true, Provider: "tcp"}, after(at("tcp", "lo", "127.0.0.1/8")), true, "lo on tcp's 127.0.0.0/8"},
		{Transport{}, after(at(verbs, "rxe0", "192.0.2.1/24")), false, "no provider has hardware here; " + verbs + software},
		{Transport{}, append(after(), at("cxi", "cxi1", ""), at("cxi", "cxi0", "")), true, "cxi0 on cxi, cxi1 on cxi"},
		{
			Transport{}, after(at(verbs, "rxe0", "192.0.2.1/24"), at(verbs, "mlx5_0-xrc", "10.0.0.1/8"), at(verbs, "mlx5_0", ""), at(verbs, "mlx5_0", "10.0.0.1/8")),
			true, "mlx5_0 on verbs;ofi_rxm's 10.0.0.0/8",
		},
		{Transport{Software: true}, sockets, false, "eth0 on tcp;ofi_rxm's 192.0.2.0/24, eth0-1 on tcp;ofi_rxm's 198.51.100.0/24"},
		{Transport{Software: true}, sockets, true, "lo on tcp;ofi_rxm's 127.0.0.0/8"},
		{Transport{Software: true, Domains: []string{"lo"}}, sockets, false, "lo on tcp;ofi_rxm's 127.0.0.0/8"},
		{Transport{Software: true, Domains: []string{"eth1"}}, sockets, false, `no provider has a domain that the parameter "ofi_domains" names`},
	} {
		chosen, err := c.transport.choose(c.all, c.oneMachine)
		var got []string
		for _, d := range chosen {
			got = append(got, d.name+" on "+d.network())
		}
		if err != nil {
			got = []string{err.Error()}
		}
		require.Equal(t, c.want, strings.Join(got, ", "))
	}
}

func TestMessagesAreDeliveredInTheOrderOfTheirSending(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s sequence
		var want, ready []rdma.Completion
		for id := range rdma.MaxLinkReceives {
			want = append(want, rdma.Completion{ID: id})
		}
		for _, c := range rapid.Permutation(want).Draw(t, "order") {
			ready = s.add(ready, uint64(c.ID), c)
		}
		require.Equal(t, want, ready)

		require.Empty(t, s.add(nil, s.next+1, rdma.Completion{ID: 7, From: new(rdma.Peer)}))
		for _, number := range []uint64{s.next - 1, s.next + 1, s.next + rdma.MaxLinkReceives + 1} {
			require.Equal(t, []rdma.Completion{{Err: errGap}}, s.add(nil, number, rdma.Completion{}))
		}
		require.Equal(t, []rdma.Completion{{ID: 7}}, s.abandon(nil))
	})
}
