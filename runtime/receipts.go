package runtime

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/control"
	"github.com/mpigo/mpigo/internal/fault"
)

// receipts finds the messages that were never received, even those that are still on their
// way when the last rank returns.
//
// A process whose ranks have ended sends a marker behind its eager messages, and each peer
// answers with what it has dropped up to then. A message whose receiver still runs is left to
// that rank's process. A collective's leftover is no mistake if its communicator is revoked
// before the job ends, so a process that has found one queries all others, each of which replies
// when its own ranks have ended.
type receipts struct {
	job   actors.Inspector
	check bool // messages between two ranks count too

	requests *control.Channel[bool]
	answers  *control.Queue[receipt]
	queries  *control.Channel[[]pml.Context]
	replies  *control.Queue[[]pml.Context]

	// These are the job actor's.
	ended bool
	asked []control.Delivery[[]pml.Context]
}

// A receipt is what a process has dropped.
type receipt struct{ Messages, Leftovers []pml.Unreceived }

func newReceipts(job actors.Inspector, check bool) *receipts {
	r := &receipts{
		job: job, check: check,
		answers: control.NewQueue[receipt](job.Control, control.Receipt),
		replies: control.NewQueue[[]pml.Context](job.Control, control.LeftoverReply),
	}
	r.requests = control.NewChannel(job.Control, control.ReceiptRequest, func(from int, _ bool) {
		job.Drain(func() { r.answers.Send(r.own(), from) })
	})
	r.queries = control.NewChannel(job.Control, control.LeftoverQuery, func(from int, comms []pml.Context) {
		r.asked = append(r.asked, control.Delivery[[]pml.Context]{From: from, Message: comms})
		r.reply()
	})
	return r
}

// own leaves out the messages of collectives that synchronize, as all do under check. The sender
// of one is still in that call, on a goroutine that has outlived its rank, and is about to revoke.
func (r *receipts) own() receipt {
	if r.check {
		return receipt{Messages: r.job.Dropped().Messages()}
	}
	return receipt{Leftovers: slices.DeleteFunc(r.job.Dropped().Leftovers(), func(u pml.Unreceived) bool {
		return collectives.Name(u.Signature).Synchronizes()
	})}
}

func (r *receipts) reply() {
	if !r.ended {
		return
	}
	for _, q := range r.asked {
		r.replies.Send(slices.DeleteFunc(slices.Clone(q.Message), func(c pml.Context) bool {
			return !r.job.Dropped().Explains(c, r.job.Failures.Known())
		}), q.From)
	}
	r.asked = nil
}

// settle follows the end of the process's ranks, and returns an error for a message to or from
// it that should have been received. It gives up if the job fails.
func (r *receipts) settle() error {
	drained := make(chan struct{})
	r.job.Drain(func() { close(drained) })
	<-drained
	r.job.Do(func() {
		r.ended = true
		r.reply()
	})

	all := r.own()
	silent := r.answers.Gather(r.job.Context().Done(), r.requests.SendMarkers(), func(theirs receipt) bool {
		all.Messages, all.Leftovers = append(all.Messages, theirs.Messages...), append(all.Leftovers, theirs.Leftovers...)
		return true
	})
	if silent != nil {
		return nil
	}
	if leftovers := r.unexcused(all.Leftovers); len(leftovers) > 0 {
		return errLeftover(leftovers)
	}
	if len(all.Messages) == 0 || r.job.Failures.Known() != nil { // messages get lost when ranks do
		return nil
	}
	text := fmt.Sprint("check: a message was never received: ", all.Messages[0])
	if len(all.Messages) > 1 {
		text += fmt.Sprintf(", and at least %d more", len(all.Messages)-1)
	}
	return fault.Classify(text, fault.ErrMismatch)
}

// unexcused returns those of the leftovers that no process can account for.
func (r *receipts) unexcused(leftovers []pml.Unreceived) []pml.Unreceived {
	if len(leftovers) == 0 {
		return nil
	}
	var comms []pml.Context
	for _, u := range leftovers {
		comms = append(comms, u.Comm)
	}
	slices.Sort(comms)
	live := r.job.Control.Live()
	r.queries.Send(slices.Compact(comms), live...)
	var excused []pml.Context
	silent := r.replies.Gather(r.job.Context().Done(), live, func(theirs []pml.Context) bool {
		excused = append(excused, theirs...)
		return true
	})
	if silent != nil {
		return nil
	}
	// A receiver's process may have died before it could reply.
	return slices.DeleteFunc(leftovers, func(u pml.Unreceived) bool {
		return slices.Contains(excused, u.Comm) || r.job.Failures.Known().Of(u.Dest) != nil
	})
}

func errLeftover(leftovers []pml.Unreceived) error {
	u := slices.MinFunc(leftovers, func(a, b pml.Unreceived) int {
		return cmp.Or(cmp.Compare(a.Comm, b.Comm), cmp.Compare(a.Tag, b.Tag), cmp.Compare(a.Dest, b.Dest))
	})
	return fmt.Errorf("%w: %s called %v as collective %d on %v, and rank %d never received its message; "+
		"that rank has left the call out, or made it with another root or other arguments; the parameter check finds the line",
		fault.ErrMismatch, u.Sender(), collectives.Name(u.Signature), u.Tag, u.Comm, u.Dest)
}
