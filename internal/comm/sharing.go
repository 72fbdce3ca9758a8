package comm

import (
	"cmp"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/check"
	"github.com/mpigo/mpigo/internal/race"
	"github.com/mpigo/mpigo/internal/typemap"
)

// Ranks of one process share its package variables. These functions find those that
// two ranks pass to one call, which would give a wrong result and no error.

// compareBuffers fails a collective that is about to start, and the job, if the parameter check finds such memory.
func (k *collective) compareBuffers(o *observation) {
	c := k.comm
	members := cmp.Or(len(c.layout.inProcess), c.Size)
	if o.claim == nil || members == 1 {
		return
	}
	id := check.CollectiveID{Comm: uint64(c.ID), Sequence: k.identity.Sequence}
	err := c.owner.process.sharing.Enter(id, members, c.WorldRank(), o.claim)
	if err != nil {
		c.owner.failCheck(err)
		k.call.Fail(err)
	}
}

// compareOffers does the same for the parts of a new window. They are those of the process's members, in order.
func (l *Leader) compareOffers(offers []Offer) {
	c := l.Comm()
	ranks, parts := make([]int, len(offers)), make([]typemap.Buffer, len(offers))
	for i, offer := range offers {
		member := i
		if c.layout.inProcess != nil {
			member = c.layout.inProcess[i]
		}
		ranks[i], parts[i] = c.Members.World(member), typemap.Contiguous(offer.Memory)
	}
	if err := check.Disjoint(l.k.description.Name.String(), ranks, parts); err != nil {
		c.owner.failCheck(err)
		l.k.call.Fail(l.k.abort(err))
	}
}

// showWrites tells the race detector that the caller writes a collective's receive buffers. The
// algorithm's own writes may come from one goroutine for all ranks, or be ordered by its messages.
func (c *Comm) showWrites(a *collectives.Arguments) {
	_, writes := c.collectiveBuffers(a)
	for _, b := range writes {
		for offset, length := range b.Runs {
			race.Write(b.Bytes[offset:][:length])
		}
	}
}
