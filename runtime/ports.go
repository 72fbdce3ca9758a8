package runtime

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/collectives/kernels"
	"github.com/mpigo/mpigo/internal/fabric"
	"github.com/mpigo/mpigo/internal/ibnet"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/sbgp"
)

func (all Transports) ports() (ports []fabric.Port) {
	for _, t := range all {
		for _, module := range t.Modules {
			if m, ok := module.(fabric.Module); ok {
				ports = append(ports, m.Port())
			}
		}
	}
	return ports
}

// findPortHolders returns the lowest rank of each process, which speaks for its
// ports, or nil if there are none or no component looks at them.
func (p *process) findPortHolders() (holders []int) {
	cards := p.directory.cards
	if !sbgp.NeedsPorts(p.Params.Sbgp) || !slices.ContainsFunc(cards, func(c *card) bool { return c.HasPorts }) {
		return nil
	}
	for _, c := range cards {
		holders = append(holders, c.Ranks[0].First)
	}
	slices.Sort(holders)
	return holders
}

// exchangePorts enters every process's ports in the directory, where they serve
// all later communicators. It is a collective on the world.
func (c *Comm) exchangePorts() error {
	p := c.group.process
	call := c.Begin(c.Context(), &collectives.Description{Name: collectives.Allgather})
	if c.Rank == p.identity.Ranks[0] {
		var err error
		if call.Among(p.portHolders, func() { err = p.gatherPorts(call, c.Rank) }); err != nil {
			return cmp.Or(call.End(), err)
		}
	}
	call.Among(p.identity.Ranks, func() { call.Bcast(nil, 0) })
	return call.End()
}

// gatherPorts finds the longest card by an allreduce, and gathers all at that length.
func (p *process) gatherPorts(call *collectives.Call, rank int) error {
	own, err := ibnet.Card{Rank: rank, Ports: p.ports}.Pack()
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
	cards := make([]byte, n*len(p.portHolders))
	call.Run(&collectives.Arguments{Pattern: collectives.Allgather, Send: append(own, make([]byte, n-len(own))...), Recv: cards})
	for i, holder := range p.portHolders {
		owner := int(p.directory.owners[holder])
		card, err := ibnet.Unpack(cards[i*n:][:n])
		if err == nil && card.Rank != holder {
			err = fmt.Errorf("its port card is that of rank %d", card.Rank)
		}
		if err != nil {
			return fmt.Errorf("%s cannot join: %w", p.directory.name(owner), err)
		}
		p.directory.ports[owner] = card.Ports
	}
	return nil
}
