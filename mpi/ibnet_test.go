package mpi_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/fabric"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/tcp"
)

// A wiring is TCP under another name, whose modules claim to be RDMA ports. It
// holds each process's subnet, or 0 for none.
type wiring []uint64

func (wiring) Name() string { return "wiring" }

func (w wiring) Open(config transports.Config) ([]transports.Module, error) {
	modules, err := tcp.Transport{}.Open(config)
	if subnet := w[config.Process]; err == nil && subnet != 0 {
		// The cards differ in length.
		methods := []fabric.Method{{Blob: make([]byte, config.Process)}}
		modules[0] = wiredModule{modules[0], fabric.Port{Subnet: subnet, Methods: methods}}
	}
	return modules, err
}

type wiredModule struct {
	transports.Module
	port fabric.Port
}

func (m wiredModule) Port() fabric.Port { return m.port }

func subnetOf(c *mpi.Comm) []int {
	for _, g := range c.Subgroups() {
		if g.Name == "ibnet" {
			return g.Ranks
		}
	}
	return nil
}

func TestHostsOfASubnetFormASubgroupOfEveryCommunicator(t *testing.T) {
	placed(10, 5, 1, mpi.WithTransport(wiring{1, 2, 0, 1, 2}), mpi.WithParam("transports", "wiring")).pass(t, func(t testing.TB, world *mpi.Comm) {
		require.Equal(t, map[int][]int{0: {0, 6}, 6: {0, 6}, 2: {2, 8}, 8: {2, 8}}[world.Rank()], subnetOf(world))
		if world.Rank() == 4 {
			require.Equal(t, mpi.Subgroup{Name: "p2p", ID: 3, Ranks: []int{0, 2, 4}}, world.Subgroups()[2])
		}
		reversed := split(t, world, 0, -world.Rank())
		require.Equal(t, map[int][]int{0: {0, 6}, 6: {0, 6}, 2: {2, 8}, 8: {2, 8}}[reversed.Rank()], subnetOf(reversed))
		checkAll(t, world, 1, 1031)
		checkAll(t, split(t, world, 0, world.Rank()%3), 1, 1031)
	})
}

// Only the leaders exchange ports, so they must not wait for the others in the barrier of a checked collective.
func TestPortsAreExchangedUnderCheck(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	require.NoError(t, mpi.Run(ctx, 4, (*mpi.Comm).Barrier,
		mpi.WithLayout(2, 1), mpi.WithTransport(wiring{1, 1}), mpi.WithParam("transports", "wiring"), mpi.WithParam("check", "on")))
}
