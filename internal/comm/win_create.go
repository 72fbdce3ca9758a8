package comm

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/hostmem"
)

// An Offer is a rank's part of a new window. AllocWin's has no memory.
type Offer struct {
	Memory []byte
	Len    int // in elements
}

// NewWin makes a window. The name is NewWin or AllocWin.
func (c *Comm) NewWin(ctx context.Context, name collectives.Name, element *datatype.Type, own Offer) (*Win, error) {
	defer c.Span(name.String()).End()
	child, err := c.Split(ctx, &collectives.Description{Name: name, Type: element.Plain}, 0, 0)
	if err != nil {
		return nil, err
	}
	made, err := ViaLeader(ctx, c, name, own, func(leader *Leader, offers []Offer) *windowBuilder {
		b := &windowBuilder{Leader: leader, window: c.owner.router.OneSided.NewWindow(child.ID, child.Members, element)}
		b.window.Defer(c.AddDependent(child.Group))
		if c.owner.process.Check {
			leader.compareOffers(offers)
		}
		b.build(offers, name == collectives.AllocWin)
		if c.owner.simulation() != nil {
			b.lengths = b.window.Lengths()
		}
		return b
	})
	if err != nil || made.refusal != nil {
		child.leaveWindow(err == nil, false)
		if err != nil {
			return nil, err
		}
		return nil, made.refusal
	}
	r, window := c.owner, made.window
	if s := r.simulation(); s != nil {
		window = window.ForSimulatedRank(r.World(), made.lengths, s)
	}
	w := &Win{Comm: child, Window: window, member: window.Join(c.Rank), actor: r.Rank, group: child.Group}
	if !window.IsServed() && r.instruments == nil {
		w.plain = window.Parts
	}
	r.Lock()
	r.Windows.Add(w.member)
	r.Unlock()
	return w, nil
}

// A windowBuilder is the leader that sets a window up for its process, together with the others.
type windowBuilder struct {
	*Leader
	window  *osc.Window
	ranks   [][]int          // the members, by process
	segment *hostmem.Segment // that it shares with other processes, or nil
	lengths []osc.Part       // in a simulation
	refusal error            // of some process, which all have learnt
}

// A windowCard is what a process says about its members' parts at first.
type windowCard struct {
	Lens     []int
	Provider int // the lowest process that it can share memory with, which may be itself
}

// A windowReport is what it says at the end.
type windowReport struct {
	Err       *fault.Portable
	Addresses [][]extension.RemoteAddress // for each of its members; nil without RDMA
}

// allgather returns the values of all processes, or nil once the call has failed.
func allgather[V any](l *Leader, own V) []V {
	all, err := Decide(l, own, func(all []V) []V { return all })
	if err != nil {
		return nil
	}
	return all
}

// build leaves the window either served or released.
func (b *windowBuilder) build(offers []Offer, allocates bool) {
	w, own := b.window, windowCard{Provider: b.provider()}
	b.listMembers()
	for i, rank := range b.ranks[b.Process()] {
		w.SetOwn(rank, offers[i].Memory, offers[i].Len)
		own.Lens = append(own.Lens, offers[i].Len)
	}
	cards := allgather(b.Leader, own)
	for process, card := range cards {
		for i, rank := range b.ranks[process] {
			w.Parts[rank].Len = card.Lens[i]
		}
	}
	var report windowReport
	if allocates && cards != nil {
		report.Err = b.allocate(cards)
	}
	if b.Err() != nil {
		w.Release()
		return
	}
	if report.Err == nil {
		report.Addresses = b.expose()
	}
	b.Comm().owner.router.OneSided.Serve(w)
	b.conclude(allgather(b.Leader, report))
}

func (b *windowBuilder) listMembers() {
	layout, numbers := b.Comm().layout, make(map[int]int)
	b.ranks = make([][]int, b.Processes())
	for process := range b.ranks {
		numbers[layout.processOf(b.RankOf(process))] = process
	}
	for rank := range b.window.Parts {
		process := numbers[layout.processOf(rank)]
		b.ranks[process] = append(b.ranks[process], rank)
	}
}

// expose opens the parts of this process to the RDMA modules by which it reaches those that cannot address them.
func (b *windowBuilder) expose() (addresses [][]extension.RemoteAddress) {
	var modules []extension.RDMAModule
	for process := range b.ranks {
		for _, rail := range b.Comm().Route(b.RankOf(process)).All {
			if m, can := rail.Module.Module.(extension.RDMAModule); can && !slices.Contains(modules, m) {
				modules = append(modules, m)
			}
		}
	}
	if modules == nil {
		return nil
	}
	for _, rank := range b.ranks[b.Process()] {
		addresses = append(addresses, b.exposePart(b.window.Parts[rank].Bytes, modules))
	}
	return addresses
}

// exposePart opens memory to all the modules or to none.
func (b *windowBuilder) exposePart(memory []byte, modules []extension.RDMAModule) (addresses []extension.RemoteAddress) {
	if len(memory) == 0 {
		return nil
	}
	var regions []io.Closer
	closeAll := func() {
		for _, region := range regions {
			_ = region.Close() // closing its module ends all access in any case
		}
	}
	for _, m := range modules {
		address, region, ok := m.Expose(memory)
		if !ok {
			closeAll()
			return nil
		}
		addresses, regions = append(addresses, address), append(regions, region)
	}
	b.window.Defer(closeAll)
	return addresses
}

func (b *windowBuilder) conclude(reports []windowReport) {
	w := b.window
	for process, report := range reports {
		if report.Err != nil {
			b.refusal = cmp.Or(b.refusal, error(report.Err))
		}
		if leader := b.RankOf(process); !w.Parts[leader].IsDirect() {
			w.Peers = append(w.Peers, leader)
			for i, addresses := range report.Addresses {
				w.SetAddresses(b.ranks[process][i], addresses)
			}
		}
	}
	if w.IsServed() {
		w.Defer(b.Comm().owner.BeginServing())
	}
	if b.segment != nil {
		b.segment.Detach()
	}
}
