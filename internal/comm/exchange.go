package comm

import (
	"context"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/datatype"
	"github.com/mpigo/mpigo/internal/typemap"
)

// Exchange makes the collective that collectives.Call.Exchange describes, on elements with a signature.
func (c *Comm) Exchange(ctx context.Context, element datatype.Signature, parts []collectives.Part) ([]collectives.Part, error) {
	d := collectives.Description{Name: collectives.Exchange, Type: element}
	if c.owner.instruments != nil {
		defer c.Span(d.Name.String()).End()
		o, err := c.observeExchange(parts)
		if err != nil {
			return nil, err
		}
		defer c.owner.release(o)
	}
	err := c.Steps(ctx, &d, func(call *collectives.Call) { parts = call.Exchange(parts) })
	return parts, err
}

func (c *Comm) observeExchange(parts []collectives.Part) (*observation, error) {
	reads := make([]typemap.Buffer, len(parts))
	for i, p := range parts {
		reads[i] = typemap.Contiguous(p.Data)
	}
	return c.owner.observe(collectives.Exchange.String(), reads, nil)
}

// maxWildcards is how many receives RecvAny posts at once, so that a rank to which all
// others send does not need a request for each.
const maxWildcards = 64

// RecvAny implements collectives.Messenger.
func (k *collective) RecvAny(count int, parts []collectives.Part) ([]collectives.Part, error) {
	r, earlier := k.comm.owner, k.active
	for ; count > 0; count -= maxWildcards {
		r.Lock()
		for range min(count, maxWildcards) {
			r.Post(k.request(pml.Allocate, typemap.Buffer{}, pml.AnySource))
		}
		receives := k.pending()[earlier:]
		if err := k.waitAndUnlock(receives, false); err != nil {
			return nil, err
		}
		r.Lock()
		for _, req := range receives {
			parts = append(parts, collectives.Part{Peer: req.Got.Source(), Data: req.Buf})
			r.Retire(req)
			req.Buf = nil
		}
		k.active = earlier
		r.Unlock()
	}
	return parts, nil
}

// CountCopy implements collectives.Messenger.
func (k *collective) CountCopy(to int, data []byte) {
	k.comm.owner.router.CountCopy(k.comm.Members.World(to), len(data))
}
