package pml

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/transports"
)

// A fakeModule reaches every peer unless told otherwise, and counts its endpoints.
type fakeModule struct {
	transports.Module
	transports.Endpoint
	info             transports.Info
	failure, decline error
	made, released   int
}

func fake(device string, exclusivity, latency, bandwidth int) *fakeModule {
	return &fakeModule{info: transports.Info{Device: device, Exclusivity: exclusivity, Latency: latency, Bandwidth: bandwidth}}
}

func (m *fakeModule) Info() transports.Info { return m.info }

func (m *fakeModule) AddProcs(_ context.Context, peers []transports.Proc) (transports.Reach, error) {
	reach := transports.NewReach(len(peers))
	for i := range peers {
		if m.decline != nil {
			reach.Decline(i, m.decline)
		} else if m.failure == nil {
			m.made++
			reach.Accept(i, m)
		}
	}
	return reach, m.failure
}

func (m *fakeModule) DelProcs(endpoints []transports.Endpoint) { m.released += len(endpoints) }

func routesOver(fakes ...*fakeModule) *Routes {
	var modules []*Module
	for _, m := range fakes {
		modules = append(modules, &Module{Module: m, Transport: "fake"})
	}
	return &Routes{Modules: modules, Missing: []error{errors.New("verbs: no device")}}
}

var peer = []Peer{{Rank: 8, Host: "far"}}

func TestAddProcs(t *testing.T) {
	for name, c := range map[string]struct {
		modules    []*fakeModule
		first, all []string
	}{
		"exclusivity": {
			[]*fakeModule{fake("tcp", 100, 100, 1000), fake("shm", 65535, 1, 40000)},
			[]string{"shm"}, []string{"shm 100"},
		},
		"weights": {
			[]*fakeModule{fake("eth0", 100, 100, 1000), fake("eth1", 100, 50, 3000)},
			[]string{"eth1"}, []string{"eth0 25", "eth1 75"},
		},
		"no bandwidths": {
			[]*fakeModule{fake("eth0", 100, 100, 0), fake("eth1", 100, 100, 0)},
			[]string{"eth0", "eth1"}, []string{"eth0 50", "eth1 50"},
		},
		"one bandwidth missing, and a remainder": {
			[]*fakeModule{fake("a", 100, 2, 10), fake("b", 100, 1, 0), fake("c", 100, 2, 9000)},
			[]string{"b"}, []string{"a 34", "b 33", "c 33"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			routes := routesOver(c.modules...)
			require.NoError(t, routes.AddProcs(t.Context(), 0, peer))
			var first, all []string
			for _, rail := range routes.To(0).First {
				first = append(first, rail.Device)
			}
			for _, rail := range routes.To(0).All {
				all = append(all, fmt.Sprint(rail.Device, " ", rail.Weight))
			}
			require.Equal(t, c.first, first)
			require.Equal(t, c.all, all)
		})
	}
}

func TestEachEndpointIsReleasedOnce(t *testing.T) {
	shm, tcp := fake("shm", 65535, 1, 0), fake("tcp", 100, 100, 0)
	routes := routesOver(tcp, shm)
	counts := func() [4]int { return [4]int{shm.made, shm.released, tcp.made, tcp.released} }

	require.NoError(t, routes.AddProcs(t.Context(), 0, peer))
	require.Equal(t, [4]int{1, 0, 1, 1}, counts(), "the loser's goes at once")
	require.NoError(t, routes.AddProcs(t.Context(), 0, peer))
	require.Equal(t, [4]int{1, 0, 1, 1}, counts(), "adding again changes nothing")
	routes.DelProcs()
	routes.DelProcs()
	require.Equal(t, [4]int{1, 1, 1, 1}, counts(), "although it was on both lists")
}

func TestFailedModuleDeclines(t *testing.T) {
	shm, tcp := fake("shm", 65535, 1, 0), fake("eth0", 100, 100, 0)
	shm.failure = errors.New("cannot attach")
	routes := routesOver(shm, tcp)
	require.NoError(t, routes.AddProcs(t.Context(), 0, peer))
	require.Equal(t, "eth0", routes.To(0).First[0].Device)

	tcp.decline = errors.New("no address in common")
	require.EqualError(t, routesOver(shm, tcp).AddProcs(t.Context(), 0, peer), "rank 0 cannot reach rank 8 on far: "+
		"fake shm: cannot attach; fake eth0: no address in common; verbs: no device")
}
