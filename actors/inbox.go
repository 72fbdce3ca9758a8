package actors

import (
	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/typemap"
	"github.com/mpigo/mpigo/transports"
)

// From implements transports.Sink.
func (rt *Router) From(process int) transports.Inbox {
	if rt.links[process] == nil {
		return rt.own
	}
	return &rt.inboxes[process]
}

// An inbox posts the eager messages of another process, and leaves the rest
// of the protocol to its links.
type inbox struct {
	*pml.Link
	oneSided *osc.Link
	host     linkHost
}

var _ extension.UnpackingInbox = (*inbox)(nil)

func (in *inbox) Send(h transports.Header, payload []byte) error {
	e := (*pml.Envelope)(&h)
	if e.Kind() != pml.Eager {
		return in.receive(h, payload)
	}
	if !in.host.Runs(e.Dest()) {
		return pml.ErrFrame
	}
	box := in.host.Router.mailboxes[e.Dest()]
	in.Adopt(e)
	if box.TryLock() {
		box.Accept(e, typemap.Contiguous(payload), nil)
		box.Unlock()
	} else {
		box.Deliver(e, payload)
	}
	in.Arrived(len(payload))
	return nil
}

func isOneSided(h *transports.Header) bool { return (*pml.Envelope)(h).Kind() == pml.OneSided }

func (in *inbox) receive(h transports.Header, payload []byte) error {
	if !isOneSided(&h) {
		return in.Receive(h, payload)
	}
	defer in.host.scheduler.ResumePolling()
	return in.oneSided.Receive(h, payload)
}

func (in *inbox) Place(h transports.Header, size int) ([]byte, error) {
	if !isOneSided(&h) {
		return in.Link.Place(h, size)
	}
	in.host.scheduler.ResumePolling()
	return in.oneSided.Place(h, size)
}

func (in *inbox) PlaceSegment(h transports.Header, size int) (typemap.Segment, error) {
	if !isOneSided(&h) {
		return in.Link.PlaceSegment(h, size)
	}
	dst, err := in.Place(h, size)
	return typemap.Contiguous(dst).Whole(), err
}

func (in *inbox) Placed(h transports.Header, size int, err error) {
	if isOneSided(&h) {
		in.oneSided.Placed(h, size, err)
	} else {
		in.Link.Placed(h, size, err)
	}
}

func (in *inbox) Stream(h transports.Header, payload []byte, done func(error)) {
	dst, err := in.Place(h, len(payload))
	if err == nil {
		in.Placed(h, copy(dst, payload), nil)
	}
	done(err)
}

// An ownInbox is a process's inbox for itself. No frame belongs there, because Router goes
// straight to the mailboxes.
type ownInbox struct{ job *Job }

func (ownInbox) Send(transports.Header, []byte) error { return pml.ErrFrame }

func (ownInbox) Stream(_ transports.Header, _ []byte, done func(error)) { done(pml.ErrFrame) }

func (ownInbox) Place(transports.Header, int) ([]byte, error) { return nil, pml.ErrFrame }

func (ownInbox) Placed(transports.Header, int, error) {}

func (in ownInbox) Lost(err error) { in.job.Abort(err) }

// A receiver is a rank that polls with its token.
type receiver Rank

// Take implements extension.Receiver.
func (r *receiver) Take(process int, h *transports.Header, payload []byte) (more bool, err error) {
	in, box := &r.job.Router.inboxes[process], &r.box
	var e pml.Envelope
	e.Load(h)
	switch own := e.Dest() == box.Matcher.Rank(); {
	case own && e.Kind() == pml.Eager:
		expecting := box.Matcher.Expects()
		in.Adopt(&e)
		box.Accept(&e, typemap.Contiguous(payload), nil)
		in.Taken(len(payload))
		return !expecting || box.Matcher.Expects(), nil
	case own || e.Kind() > pml.RTS:
		return true, in.Send(transports.Header(e), payload)
	}
	// A message for another rank may begin a long copy.
	box.Unlock()
	defer box.Lock()
	return true, in.Send(transports.Header(e), payload)
}

// Begin implements extension.Receiver.
func (r *receiver) Begin(process int, h *transports.Header, size int) extension.Arrival {
	in, e := &r.job.Router.inboxes[process], pml.Envelope(*h)
	if e.Kind() != pml.Eager || e.Dest() != r.box.Matcher.Rank() {
		return nil
	}
	in.Adopt(&e)
	if recv := r.box.AcceptBegun(&e, size); recv != nil {
		return in.Arriving(recv)
	}
	return nil
}
