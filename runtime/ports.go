package runtime

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/fabric"
	"github.com/mpigo/mpigo/internal/ibnet"
	"github.com/mpigo/mpigo/internal/kernels"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/modex"
	"github.com/mpigo/mpigo/sbgp"
)

// exchangePorts enters every process's ports in the directory, where they serve all communicators.
// It is a collective among the leaders, unless there are no ports or no component looks at them.
func (p *process) exchangePorts(leader *actors.Rank) error {
	if !sbgp.NeedsPorts(p.Sbgp) || !slices.ContainsFunc(p.Directory.Cards, func(c *modex.Card) bool { return c.HasPorts }) {
		return nil
	}
	var leaders []int
	for _, peer := range p.Directory.Peers {
		leaders = append(leaders, peer.Rank)
	}
	slices.Sort(leaders)
	var gatherErr error
	err := p.WireUpSteps(leader, p.world, leaders, func(call *collectives.Call) { gatherErr = p.gatherPorts(call, leaders) })
	return cmp.Or(err, gatherErr)
}

// gatherPorts finds the longest card by an allreduce, and gathers all at that length.
func (p *process) gatherPorts(call *collectives.Call, leaders []int) error {
	card := ibnet.Card{Rank: p.identity.Ranks[0]}
	for _, module := range p.Routes.Modules {
		if m, ok := module.Module.(fabric.Module); ok {
			card.Ports = append(card.Ports, m.Port())
		}
	}
	own, err := card.Pack()
	if err != nil {
		return err
	}
	longest := int64(len(own))
	call.Run(&collectives.Arguments{
		Pattern: collectives.Allreduce, Send: memory.Of(&longest), Recv: memory.Of(&longest),
		Op: collectives.Operator{Apply: kernels.For(kernels.Max, reflect.Int64), Size: 8, Freedom: collectives.Unordered},
	})
	switch {
	case call.Err() != nil:
		return call.Err()
	case longest > ibnet.MaxCard:
		return fmt.Errorf("a port card has %d bytes, and the limit is %d", longest, ibnet.MaxCard)
	}
	n := int(longest)
	cards := make([]byte, n*len(leaders))
	call.Run(&collectives.Arguments{Pattern: collectives.Allgather, Send: append(own, make([]byte, n-len(own))...), Recv: cards})
	for i, leader := range leaders {
		owner := int(p.Directory.Owners[leader])
		card, err := ibnet.Unpack(cards[i*n:][:n])
		if err == nil && card.Rank != leader {
			err = fmt.Errorf("its port card is that of rank %d", card.Rank)
		}
		if err != nil {
			return fmt.Errorf("%s cannot join: %w", p.Directory.Name(owner), err)
		}
		p.Directory.Ports[owner] = card.Ports
	}
	return nil
}
