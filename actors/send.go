package actors

import (
	"context"
	"encoding/binary"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/transports"
)

// SendEager sends buf, which holds count elements, to a rank of the world if
// that needs no rendezvous. It reports whether it has.
func (r *Rank) SendEager(e *pml.Envelope, dest int, buf []byte, count int) (bool, error) {
	j := r.job
	route := j.directory.Route(dest)
	if len(buf) > min(j.eagerLimit, route.EagerLimit) || j.store.Tight() && !j.store.Admits(len(buf)) {
		return false, nil
	}
	e.Address(pml.Eager, dest, min(count, len(buf))) // elements of no size do not count
	return true, route.Endpoint(dest).Send(transports.Header{e[0], e[1], e[2], e[3]}, buf)
}

// StartSend starts a prepared send to a rank of the world. Retire must follow
// its completion.
func (r *Rank) StartSend(send *pml.Request, dest int) {
	if send.Mode == pml.Send {
		if sent, err := r.SendEager(&send.Envelope, dest, send.Buf, send.Count); sent {
			send.Complete(err)
			return
		}
	}
	r.Offer(send, dest)
}

// Offer is StartSend by rendezvous: only the envelope travels now.
func (r *Rank) Offer(send *pml.Request, dest int) {
	send.Envelope.Address(pml.Offer, dest, 0)
	if !r.offers.add(r, send) {
		send.Complete(errEnded)
		return
	}
	err := r.job.directory.Route(dest).Endpoint(dest).Send(transports.Header(send.Envelope), send.Ticket[:])
	if err != nil {
		send.Complete(err)
	}
	r.offers.making.Done()
}

// StartReceive starts a prepared receive or probe.
func (r *Rank) StartReceive(recv *pml.Request) {
	if recv.Mode == pml.Peek {
		r.box.post(recv, false)
	} else {
		r.box.postReceive(recv)
	}
}

// Cancel completes a request with cause, unless it has matched.
func (r *Rank) Cancel(req *pml.Request, cause error) {
	if req.Done() {
		return
	}
	receiver := r
	if req.Mode <= pml.Ssend {
		receiver = r.job.ranks[req.Envelope.Dest()]
	}
	receiver.box.ask(withdraw{req, cause})
}

// Retire forgets a completed request, so that it can be used again.
func (r *Rank) Retire(req *pml.Request) {
	if req.Ticket != (pml.Ticket{}) {
		r.offers.remove(req)
	}
}

// From implements transports.Sink.
func (j *Job) From(int) transports.Inbox { return &inbox{ranks: j.ranks} }

// An inbox posts each frame to the rank that it is for.
type inbox struct {
	transports.Inbox
	ranks []*Rank
}

func (in *inbox) Send(h transports.Header, payload []byte) error {
	e := (*pml.Envelope)(&h)
	box := &in.ranks[e.Dest()].box
	if e.Kind() == pml.Eager {
		box.deliverEager(e, payload)
	} else {
		sender, index := readTicket(payload)
		box.deliver(e, nil, in.ranks[sender].offers.at(index))
	}
	return nil
}

// offers holds a rank's rendezvous sends from their start until they are
// retired. A ticket is the rank and one more than the send's index here.
type offers struct {
	making sync.WaitGroup // added, and not yet with their receiver

	mu     sync.Mutex
	sends  []*pml.Request
	unused []int
}

func readTicket(ticket []byte) (rank, index int) {
	return int(binary.LittleEndian.Uint32(ticket)), int(binary.LittleEndian.Uint32(ticket[4:])) - 1
}

func (o *offers) add(r *Rank, send *pml.Request) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if r.ended.Load() {
		return false
	}
	o.making.Add(1)
	index := len(o.sends)
	if last := len(o.unused) - 1; last >= 0 {
		index, o.unused = o.unused[last], o.unused[:last]
		o.sends[index] = send
	} else {
		o.sends = append(o.sends, send)
	}
	binary.LittleEndian.PutUint32(send.Ticket[:], uint32(r.World()))
	binary.LittleEndian.PutUint32(send.Ticket[4:], uint32(index+1))
	return true
}

func (o *offers) at(index int) *pml.Request {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.sends[index]
}

func (o *offers) remove(send *pml.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, index := readTicket(send.Ticket[:])
	o.sends[index], send.Ticket = nil, pml.Ticket{}
	o.unused = append(o.unused, index)
}

// withdrawOffers cancels the sends of a rank that has ended, and waits for
// those that have matched.
func (r *Rank) withdrawOffers() {
	o := &r.offers
	o.mu.Lock()
	none := len(o.sends) == len(o.unused)
	o.mu.Unlock()
	if none {
		return
	}
	o.making.Wait()

	// Holding the lock keeps the sends from being retired and used again.
	var finished sync.WaitGroup
	o.mu.Lock()
	for _, send := range o.sends {
		if send != nil {
			r.Cancel(send, context.Canceled)
			finished.Add(1)
			send.Notify(finished.Done)
		}
	}
	o.mu.Unlock()
	finished.Wait()
}
