package runtime

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/fault"
)

// receipts finds the messages that were never received, even those that are still on their
// way when the last rank returns.
//
// A process whose ranks have ended sends a fence behind its eager messages, and each peer
// answers with what it has dropped up to then. A message whose receiver still runs is left to
// that rank's process. A collective's leftover is no mistake if its communicator is revoked
// before the job ends, so a process that has found one asks all for an excuse, which each gives
// when its own ranks have ended.
type receipts struct {
	job   *actors.Job
	check bool // messages between two ranks count too

	fences    *actors.Topic[bool]
	answers   *actors.Tray[receipt]
	questions *actors.Topic[[]pml.Context]
	excuses   *actors.Tray[[]pml.Context]

	// These are the job actor's.
	ended bool
	asked []actors.Delivery[[]pml.Context]
}

// A receipt is what a process has dropped.
type receipt struct{ Messages, Leftovers []pml.Unreceived }

func newReceipts(job *actors.Job, check bool) *receipts {
	r := &receipts{
		job: job, check: check,
		answers: actors.NewTray[receipt](job, actors.ReceiptTopic), excuses: actors.NewTray[[]pml.Context](job, actors.ExcuseTopic),
	}
	r.fences = actors.NewTopic(job, actors.FenceTopic, func(from int, _ bool) {
		job.Drain(func() { r.answers.Send(r.own(), from) })
	})
	r.questions = actors.NewTopic(job, actors.LeftoverTopic, func(from int, comms []pml.Context) {
		r.asked = append(r.asked, actors.Delivery[[]pml.Context]{From: from, Note: comms})
		r.answerQuestions()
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

func (r *receipts) answerQuestions() {
	if !r.ended {
		return
	}
	for _, q := range r.asked {
		r.excuses.Send(slices.DeleteFunc(slices.Clone(q.Note), func(c pml.Context) bool {
			return !r.job.Dropped().Excuses(c, r.job.Failures())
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
		r.answerQuestions()
	})

	all := r.own()
	silent := r.answers.Gather(r.job.Context().Done(), r.fences.Fence(), func(theirs receipt) bool {
		all.Messages, all.Leftovers = append(all.Messages, theirs.Messages...), append(all.Leftovers, theirs.Leftovers...)
		return true
	})
	if silent != nil {
		return nil
	}
	if leftovers := r.unexcused(all.Leftovers); len(leftovers) > 0 {
		return errLeftover(leftovers)
	}
	if len(all.Messages) == 0 || r.job.Failures() != nil { // messages get lost when ranks do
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
	live := r.job.Live()
	r.questions.Send(slices.Compact(comms), live...)
	var excused []pml.Context
	silent := r.excuses.Gather(r.job.Context().Done(), live, func(theirs []pml.Context) bool {
		excused = append(excused, theirs...)
		return true
	})
	if silent != nil {
		return nil
	}
	// A receiver's process may have died before it could give its excuse.
	return slices.DeleteFunc(leftovers, func(u pml.Unreceived) bool {
		return slices.Contains(excused, u.Comm) || r.job.Failures().Of(u.Dest) != nil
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
