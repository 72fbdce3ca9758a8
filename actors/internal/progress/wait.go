package progress

import (
	"context"

	"github.com/mpigo/mpigo/actors/pml"
)

// A Goal says how many of its requests a call waits for.
type Goal bool

// The goals. A request that fails also ends a wait for all.
const (
	All Goal = false
	Any Goal = true
)

// Wait is the one wait loop. It polls in rounds for as long as the policy allows, and
// then parks. It reports false if ctx, which may be nil, ends before the goal is reached.
func (r *Rank) Wait(ctx context.Context, reqs []*pml.Request, goal Goal, advice Spin) bool {
	limit := r.spinLimit(advice, reqs[0].Room())
	for idle, yielded := 0, false; ; {
		next, need := reqs, 1
		if goal == All {
			next, need = reqs[:1], len(reqs)
		}
		if pml.Suffice(next, 1) {
			if need == 1 || reqs[0].Err != nil {
				return true
			}
			reqs, idle, yielded = reqs[1:], 0, false
			continue
		}
		if idle >= limit.rounds || yielded && ctx != nil && ctx.Err() != nil {
			if !r.park(ctx, reqs, need) {
				return false
			}
			if pml.Suffice(reqs, need) {
				return true
			}
			idle, yielded = 0, false
			continue
		}
		switch o := r.poll(next, limit.polls); o {
		case completed:
			if need == 1 {
				return true
			}
		case copying:
			r.box.Unlock()
			r.help(next)
			r.box.Lock()
		case nothing, traffic:
			idle = r.policy.idleAfter(o, idle)
			if !r.yield(next, !yielded) {
				limit.rounds = 0
			}
			yielded = true
		}
	}
}

// An outcome is what a round of polling has ended with.
type outcome uint8

const (
	nothing   outcome = iota
	traffic           // messages have moved, but none that ends the round
	copying           // there is a copy to make, without the token
	completed         // one of the requests is
)

// maxBatch bounds the envelopes that a rank receives before it looks at its requests.
const maxBatch = 256

// poll is one round. It ends early if another goroutine wants the token.
func (r *Rank) poll(reqs []*pml.Request, polls int) (o outcome) {
	if r.coreWanted.Load() {
		polls = 1
	}
	for ; polls > 0; polls -= r.Network.cost + len(reqs) - 1 {
		if r.box.HasEnvelope() {
			r.box.ReceiveEnvelopes(maxBatch)
			o = traffic
		} else if r.box.HasQueued() {
			r.box.Drain()
		}
		for _, p := range r.Network.direct {
			if !reqs[0].Done() && p.PollFor(r.receiver) {
				o = traffic
			}
		}
		if len(r.Network.indirect) > 0 && !reqs[0].Done() && r.pollIndirect() {
			o = traffic
		}
		for _, req := range reqs {
			if req.Done() {
				return completed
			}
			if req.NeedsHelp() {
				return copying
			}
		}
		if r.box.Contended() {
			if r.box.HasCopies() {
				return copying
			}
			break
		}
	}
	return o
}

// pollIndirect releases the token, so that the transports can give their frames to the matcher.
func (r *Rank) pollIndirect() (busy bool) {
	r.box.Unlock()
	r.Network.Flush()
	busy = pollEach(r.Network.indirect)
	r.box.Lock()
	return busy
}

// yield comes between two rounds, and reports whether the rank may poll on. After the first
// round, it has others move whatever reqs may depend on.
func (r *Rank) yield(reqs []*pml.Request, first bool) bool {
	more := r.policy.Placement != Oversubscribed || !r.box.Polled() || r.keepSpareThread()
	if first {
		r.ArmTasks()
		r.unlockAndKick(reqs)
	} else {
		r.box.Unlock()
	}
	r.GiveWay()
	r.box.Lock()
	return more
}

// help takes part in the copies of reqs. The caller holds no token.
func (r *Rank) help(reqs []*pml.Request) {
	for _, req := range reqs {
		req.Help(r.box.Matcher.Rank())
	}
}

// unlockAndKick releases the token, sends the frames that are held for coalescing, and drains the
// mailboxes in which the RTS of one of reqs may lie. That makes progress strong: a receiver
// that is computing does not hold up a send.
func (r *Rank) unlockAndKick(reqs []*pml.Request) {
	r.box.Unlock()
	r.Network.Flush()
	if r.fifos.Load() == 0 {
		return // then every post drains
	}
	for _, req := range reqs {
		if req.IsSend() && !req.Done() && r.mailboxes[req.Envelope.Dest()] != nil {
			r.mailboxes[req.Envelope.Dest()].Kick()
		}
	}
}

// WaitBriefly is the first round of a Wait for req, if the rank has a thread to poll on.
// If it reports true, req is done.
func (r *Rank) WaitBriefly(req *pml.Request) bool {
	return r.policy.Placement != Oversubscribed && r.poll([]*pml.Request{req}, spinPolls) == completed
}

// PollMemory receives what has arrived by the routes that take no system call.
func (r *Rank) PollMemory() {
	for _, p := range r.Network.direct {
		p.PollFor(r.receiver)
	}
	r.box.Drain()
}

// Test receives what has arrived, and makes the progress for reqs that takes no waiting.
func (r *Rank) Test(reqs []*pml.Request) {
	if len(r.Network.indirect) > 0 {
		r.pollIndirect()
	}
	r.PollMemory()
	r.unlockAndKick(reqs)
	r.help(reqs)
	r.box.Lock()
}

// Notify arranges for call to be called when req completes, even if nobody waits for it.
// It must not block.
func (r *Rank) Notify(req *pml.Request, call func()) {
	r.Monitor.Record(Waited)
	r.ArmTasks()
	r.watch()
	req.Notify(func() {
		r.box.PostUserMessage(r.unwatch)
		call()
	})
	r.unlockAndKick([]*pml.Request{req})
	r.box.Lock()
}
