package actors

import (
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/control"
	"github.com/mpigo/mpigo/internal/fault"
)

// A linkHost is the job as its links see it: a pml.Host and an osc.Host.
type linkHost struct{ *Job }

func (h linkHost) Runs(rank int) bool {
	return rank < len(h.Router.mailboxes) && h.Router.mailboxes[rank] != nil
}

func (h linkHost) FirstRank() int { return h.Router.firstRank }

// RTS drains the mailbox, as a sender in another process cannot.
func (h linkHost) RTS(rank int, send *pml.Request) {
	box := h.Router.mailboxes[rank]
	box.DeliverRTS(send)
	box.Kick()
}

func (h linkHost) Withdraw(rank int, send *pml.Request) {
	h.Router.mailboxes[rank].PostUserMessage(withdraw{send, pml.ErrWithdrawn, h.Failures.Known()})
}

func (h linkHost) Revoke(rank int, id pml.Context, cause error) {
	h.Router.revoke(rank, revokeComm{id, cause})
}

func (h linkHost) Control(process int, channel uint8, body []byte) {
	h.Job.Control.Deliver(process, control.ID(channel), body)
}

func (h linkHost) AfterFailure(rank int, then func()) {
	h.Do(func() { h.Failures.After([]int{rank}, then) })
}

func (h linkHost) Lose(loss *fault.Lost) error {
	err := fault.ErrAborted
	switch {
	case fault.OutOfDescriptors(loss): // no fault of the peer's, which must not take the blame
		h.Abort(fault.Advise(loss.Err))
	case h.Failures.OutlivesProcesses():
		err = h.Failures.Lose(loss)
	default:
		h.Abort(loss)
	}
	h.Router.OneSided.Link(loss.Process).Lose(err)
	return err
}

func (h linkHost) IsDead(process int) bool {
	return process < len(h.Router.links) && !h.Job.Control.IsLive(process)
}

func (h linkHost) IsAborted() bool { return h.life.aborted.Load() }

func (h linkHost) BackOff(attempts int) { h.scheduler.BackOff(attempts) }
