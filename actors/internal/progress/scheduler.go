package progress

import (
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/internal/mailbox"
	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/internal/simulation"
)

// A Scheduler is what the ranks of one process share in waiting.
type Scheduler struct {
	Network Network
	Monitor Monitor

	policy     Policy
	ranks      []*Rank            // of the process
	mailboxes  []*mailbox.Mailbox // by rank in the world; nil for those of other processes
	coreWanted atomic.Bool        // under SharedCores, by another thread when a rank last gave way
	fifos      atomic.Int32       // how many ranks have one
	serving    serving
	armTimer   armTimer
	timers     *sync.Pool // of *time.Timer, for Sleep
	dump       dump
}

// NewScheduler returns one for the ranks that have the mailboxes.
func NewScheduler(policy Policy, mailboxes []*mailbox.Mailbox) *Scheduler {
	policy.rounds = pace.Spin.Count(spinRounds)
	s := &Scheduler{policy: policy, ranks: make([]*Rank, 0, policy.Ranks), mailboxes: mailboxes, timers: new(sync.Pool)}
	s.Network.cost = 1
	s.Monitor.raised = make(chan struct{}, 1)
	s.Monitor.change.Store(uint32(Progressed)) // which keeps it silent until its first Reset
	s.coreWanted.Store(policy.Placement == SharedCores)
	return s
}

// A Rank is one rank's part of a scheduler. The token of its mailbox guards it.
type Rank struct {
	*Scheduler
	box      *mailbox.Mailbox
	receiver extension.Receiver // puts frames into box, for the token's holder
	labels   context.Context    // for its goroutines
	slots    slots
	spare    spareThread
	tasks    tasks

	goroutines goroutines
}

// Init readies r, before any goroutine has the mailbox.
func (r *Rank) Init(s *Scheduler, box *mailbox.Mailbox, receiver extension.Receiver) {
	r.Scheduler, r.box, r.receiver = s, box, receiver
	s.ranks = append(s.ranks, r)
	if s.policy.Placement != Oversubscribed && s.policy.FIFOs {
		s.fifos.Add(1)
		box.SetPolled(true)
	}
}

// SetLabels gives the caller, and the goroutines that will run the rank's tasks, the
// pprof labels of ctx. The rank's body calls it first, without the token.
func (r *Rank) SetLabels(ctx context.Context) {
	r.labels = ctx
	pprof.SetGoroutineLabels(ctx)
}

// Context returns what was given to SetLabels. It needs no token.
func (r *Rank) Context() context.Context { return r.labels }

// Go starts a goroutine for the process.
func (s *Scheduler) Go(f func()) { s.start(simulation.NoRank, f) }

// Go starts a goroutine for the rank. It needs no token.
func (r *Rank) Go(f func()) { r.start(r.box.Matcher.Rank(), f) }

func (s *Scheduler) start(rank int, f func()) {
	if simulated := s.policy.Simulation; simulated != nil {
		simulated.Go(rank, f)
	} else {
		go f()
	}
}

// AfterFunc is that of package context, for a goroutine of the rank. It needs no token.
func (r *Rank) AfterFunc(ctx context.Context, f func()) (stop func() bool) {
	if simulated := r.policy.Simulation; simulated != nil {
		return simulated.AfterFunc(ctx, r.box.Matcher.Rank(), f)
	}
	return context.AfterFunc(ctx, f)
}

// Yield lets other goroutines run, after a poll that has found nothing. The caller holds no token.
func (s *Scheduler) Yield() {
	if simulated := s.policy.Simulation; simulated != nil {
		simulated.Poll()
	} else {
		runtime.Gosched()
	}
}

// Stop ends what the scheduler does by itself.
func (s *Scheduler) Stop() { s.armTimer.stop() }
