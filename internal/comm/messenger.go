package comm

import (
	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/typemap"
)

func (k *collective) address(e *pml.Envelope, source int) {
	e.Set(k.comm.ID.Collective(), k.identity.Digest, source, k.identity.Sequence)
}

func (k *collective) pending() []*pml.Request { return k.requests[:k.active] }

func (k *collective) request(mode pml.Mode, buf typemap.Buffer, source int) *pml.Request {
	if k.active == len(k.requests) {
		k.requests = append(k.requests, &pml.Request{Owner: k})
	}
	req := k.requests[k.active]
	k.active++
	req.PrepareData(mode, buf)
	req.Awaited = k.isBlocking
	k.address(&req.Envelope, source)
	return req
}

// Send implements collectives.Messenger.
func (k *collective) Send(to int, buf typemap.Buffer, duplex bool) error {
	sent, err := k.sendEager(to, buf)
	if err != nil {
		return k.abort(err)
	}
	if !sent {
		k.comm.owner.Lock()
		k.startRendezvous(to, buf, duplex)
	}
	return nil
}

func (k *collective) sendEager(to int, buf typemap.Buffer) (sent bool, err error) {
	c := k.comm
	var e pml.Envelope
	k.address(&e, c.Rank)
	e.Address(pml.Eager, c.Members.World(to), 0)
	return c.owner.router.SendEager(&e, buf, false)
}

// startRendezvous releases the token.
func (k *collective) startRendezvous(to int, buf typemap.Buffer, duplex bool) {
	c := k.comm
	req := k.request(pml.Send, buf, c.Rank)
	req.Count, req.Duplex = 0, duplex
	c.owner.StartRendezvous(req, c.Members.World(to))
}

// SendRecv implements collectives.Messenger. It takes the token first, because a locked instruction
// after the send would wait until the message has left this core.
func (k *collective) SendRecv(to int, out []byte, from int, in []byte) error {
	r := k.comm.owner
	r.Lock()
	sent, err := k.sendEager(to, typemap.Contiguous(out))
	if err != nil {
		r.Unlock()
		return k.abort(err)
	}
	if !sent {
		k.startRendezvous(to, typemap.Contiguous(out), true)
		r.Lock()
	}
	r.Post(k.request(pml.Receive, typemap.Contiguous(in), from))
	return k.waitAndUnlock(k.pending(), true)
}

var receiveModes = [...]pml.Mode{
	collectives.Copy: pml.Receive, collectives.CopyAndWait: pml.Receive,
	collectives.Borrow: pml.Borrow, collectives.Allocate: pml.Allocate,
}

// Recv implements collectives.Messenger.
func (k *collective) Recv(from int, buf typemap.Buffer, mode collectives.Mode) error {
	r, req := k.comm.owner, k.request(receiveModes[mode], buf, from)
	r.Lock()
	r.Post(req)
	if mode == collectives.CopyAndWait {
		return k.waitAndUnlock(k.pending(), true)
	}
	r.Unlock()
	if mode != collectives.Copy {
		k.payloads = append(k.payloads, req)
	}
	return nil
}

// Payloads implements collectives.Messenger.
func (k *collective) Payloads(payloads [][]byte) error {
	k.comm.owner.Lock()
	if err := k.waitAndUnlock(k.payloads, false); err != nil {
		return err
	}
	for i, req := range k.payloads {
		payloads[i] = req.Buf
	}
	return nil
}

// Wait implements collectives.Messenger.
func (k *collective) Wait() error {
	if k.active == 0 {
		return nil
	}
	k.comm.owner.Lock()
	return k.waitAndUnlock(k.pending(), true)
}

// waitAndUnlock waits for reqs. If those are all that are pending, it returns what they have
// borrowed beforehand, and retires them afterwards.
func (k *collective) waitAndUnlock(reqs []*pml.Request, all bool) error {
	r := k.comm.owner
	if all {
		for _, req := range k.payloads {
			req.Return()
		}
	}
	done := len(reqs) == 1 && (reqs[0].Done() || r.WaitBriefly(reqs[0]))
	if !done && !r.Wait(k.ctx, reqs, actors.All, actors.SpinAsUsual) {
		r.Unlock()
		return k.interrupt()
	}
	for _, req := range reqs {
		if req.Done() && req.Err != nil {
			r.Unlock()
			return k.abort(k.explain(req))
		}
	}
	if all {
		k.retire()
	}
	r.Unlock()
	return nil
}

// Test implements collectives.Messenger.
func (k *collective) Test() bool {
	reqs, r := k.pending(), k.comm.owner
	if len(reqs) == 0 || pml.Suffice(reqs, len(reqs)) {
		return true
	}
	r.Lock()
	r.Test(reqs)
	r.Unlock()
	return pml.Suffice(reqs, len(reqs))
}

// retire is called with the token.
func (k *collective) retire() {
	for _, req := range k.pending() {
		k.comm.owner.Retire(req)
		req.Buf, req.Map = nil, nil
	}
	k.active, k.payloads = 0, k.payloads[:0]
}
