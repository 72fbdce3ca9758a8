package runtime

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/check"
	"github.com/mpigo/mpigo/internal/control"
	"github.com/mpigo/mpigo/internal/fault"
)

// receipts finds the messages that were never received, even those that are still on their
// way when the last rank returns.
//
// A process whose ranks have ended sends a request behind its eager messages, and each peer
// answers with what it has dropped up to then. A message whose receiver still runs is left to
// that rank's process. A dropped message is no mistake if its communicator is revoked
// before the job ends, so a process that has found one queries all others, each of which replies
// when its own ranks have ended.
type receipts struct {
	job   actors.Inspector
	check bool // look for messages between two ranks too
	// searches says that the seed of a simulation may let a collective go without the barrier of check.
	searches bool

	requests *control.Channel[bool]
	answers  *control.Queue[[]pml.Unreceived]
	queries  *control.Channel[[]pml.Context] // these wait until settle makes their channel
	replies  *control.Queue[[]pml.Context]
}

func newReceipts(job actors.Inspector, checks bool) *receipts {
	r := &receipts{
		job: job, check: checks, searches: job.Simulation != nil && job.Simulation.Searches(),
		answers: control.NewQueue[[]pml.Unreceived](job.Control, control.Receipt),
		replies: control.NewQueue[[]pml.Context](job.Control, control.LeftoverReply),
	}
	r.requests = control.NewChannel(job.Control, control.ReceiptRequest, func(from int, _ bool) {
		go func() { r.answers.Send(r.own(), from) }()
	})
	return r
}

// own returns what the process has dropped, once its ranks have received all that has come so far.
//
// It leaves out the messages of collectives that synchronize, as all do under check, except in a search.
// The sender of one is still in that call, on a goroutine that has outlived its rank, and is about to revoke.
func (r *receipts) own() []pml.Unreceived {
	r.job.Drain()
	return slices.DeleteFunc(r.job.Dropped().Some(), func(u pml.Unreceived) bool {
		if u.Comm.IsCollective() {
			return r.check && !r.searches || collectives.Name(u.Signature).Synchronizes()
		}
		return !r.check
	})
}

// reply sends back those of some communicators whose dropped messages this process can account for.
func (r *receipts) reply(to int, comms []pml.Context) {
	r.replies.Send(slices.DeleteFunc(slices.Clone(comms), func(c pml.Context) bool {
		return !r.job.Dropped().Explains(c, r.job.Failures.Known())
	}), to)
}

// settle follows the end of the process's ranks, and returns an error for a message to or from
// it that should have been received. It gives up if the job fails.
func (r *receipts) settle(sends *check.Sends) error {
	dropped := r.own()
	r.queries = control.NewChannel(r.job.Control, control.LeftoverQuery, r.reply)
	peers := r.job.Control.SentEager()
	r.requests.Send(true, peers...)
	silent := r.answers.Gather(r.job.Context().Done(), peers, func(theirs []pml.Unreceived) bool {
		dropped = append(dropped, theirs...)
		return true
	})
	if len(silent) > 0 {
		return nil
	}
	if r.job.Failures.Known() != nil { // messages get lost when ranks do
		dropped = slices.DeleteFunc(dropped, isMessage)
	}
	dropped = r.unexplained(dropped)
	leftovers := slices.DeleteFunc(slices.Clone(dropped), isMessage)
	messages := slices.DeleteFunc(dropped, func(u pml.Unreceived) bool { return u.Comm.IsCollective() })
	return cmp.Or(r.judgeLeftovers(leftovers), judgeMessages(messages, sends))
}

// isMessage reports whether u is one between two ranks, and not the leftover of a collective.
func isMessage(u pml.Unreceived) bool { return !u.Comm.IsCollective() }

// unexplained returns the dropped messages that no process can account for, or none if the job fails.
func (r *receipts) unexplained(dropped []pml.Unreceived) []pml.Unreceived {
	if len(dropped) == 0 {
		return nil
	}
	var comms []pml.Context
	for _, u := range dropped {
		comms = append(comms, u.Comm)
	}
	slices.Sort(comms)
	live := r.job.Control.Live()
	r.queries.Send(slices.Compact(comms), live...)
	silent := r.replies.Gather(r.job.Context().Done(), live, func(excused []pml.Context) bool {
		dropped = slices.DeleteFunc(dropped, func(u pml.Unreceived) bool { return slices.Contains(excused, u.Comm) })
		return true
	})
	if len(silent) > 0 {
		return nil
	}
	// A receiver's process may have died before it could reply.
	return slices.DeleteFunc(dropped, func(u pml.Unreceived) bool { return r.job.Failures.Known().Of(u.Dest) != nil })
}

// judgeMessages returns an error for the first of the dropped messages between two ranks.
func judgeMessages(dropped []pml.Unreceived, sends *check.Sends) error {
	if len(dropped) == 0 {
		return nil
	}
	u := dropped[0]
	text := fmt.Sprint("check: a message was never received: ", u)
	if site := sends.Site(check.Envelope{Comm: uint64(u.Comm), Source: u.Source, Dest: u.Dest, Tag: u.Tag}); site.File != "" {
		text += fmt.Sprint(", at ", site)
	}
	if len(dropped) > 1 {
		text += fmt.Sprintf(", and at least %d more", len(dropped)-1)
	}
	return fault.Classify(text, fault.ErrMismatch)
}

// judgeLeftovers returns an error for the first of the leftovers of collectives.
func (r *receipts) judgeLeftovers(leftovers []pml.Unreceived) error {
	if len(leftovers) == 0 {
		return nil
	}
	u := slices.MinFunc(leftovers, func(a, b pml.Unreceived) int {
		return cmp.Or(cmp.Compare(a.Comm, b.Comm), cmp.Compare(a.Tag, b.Tag), cmp.Compare(a.Dest, b.Dest))
	})
	finder := "the parameter check"
	if r.searches {
		finder = "a seed under which the collective synchronizes"
	}
	return fmt.Errorf("%w: %s called %v as collective %d on %v, and rank %d never received its message; "+
		"that rank has left the call out, or made it with another root or other arguments; %s finds the line",
		fault.ErrMismatch, u.Sender(), collectives.Name(u.Signature), u.Tag, u.Comm, u.Dest, finder)
}
