package actors

import (
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// A linkHost is the job as its links see it.
type linkHost struct{ *Job }

func (h linkHost) Runs(rank int) bool { return rank < len(h.ranks) && h.ranks[rank] != nil }

// Offer drains the mailbox, as a sender in another process cannot.
func (h linkHost) Offer(rank int, send *pml.Request) {
	box := &h.ranks[rank].box
	box.deliver(&send.Envelope, nil, send)
	box.kick()
}

func (h linkHost) Withdraw(rank int, send *pml.Request) {
	h.ranks[rank].box.PostUserMessage(withdraw{send, pml.ErrWithdrawn})
}

func (h linkHost) Note(process int, topic uint8, body []byte) {
	h.tell(&note{process, TopicID(topic), body})
}

func (h linkHost) Lose(loss *fault.Lost) error {
	switch {
	case fault.OutOfDescriptors(loss): // no fault of the peer's, which must not take the blame
		h.Abort(fault.Advise(loss.Err))
	case h.recovery != nil && h.recovery.processes.Load():
		return h.lose(loss)
	default:
		h.Abort(loss)
	}
	return fault.ErrAborted
}

func (h linkHost) Revoke(rank int, id pml.Context, cause error) {
	h.ranks[rank].box.PostUserMessage(revokeComm{id, cause})
}
