package actors

import (
	"context"
	"fmt"
	"runtime/pprof"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/internal/ft"
	"github.com/mpigo/mpigo/actors/internal/mailbox"
	"github.com/mpigo/mpigo/actors/internal/progress"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/control"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
)

// jobs numbers them, for their labels.
var jobs atomic.Uint64

// A Job is the actor that supervises the ranks of one process. Its life is
// NewJob, then Run or else Fail, then Settle and Stop.
type Job struct {
	Router   *Router         // for MPI's messages
	Control  *control.Router // for those between job actors
	Failures ft.Tracker
	// Simulation is nil unless the job is simulated.
	Simulation *Simulation

	scheduler *progress.Scheduler
	ranks     []*Rank // of this process
	byWorld   []*Rank // the same, by rank; nil for those of other processes
	life      life
	buffers   sendBuffers
	hooks     Hooks
	pid       *actor.PID
	box       mailbox.Mailbox
}

// life is how a job ends.
type life struct {
	parent    context.Context
	ctx       context.Context
	cancel    context.CancelFunc
	aborted   atomic.Bool
	suspicion atomic.Pointer[string] // the report on a job that seems to hang
	bodies    sync.WaitGroup
	stopped   chan struct{}

	// These are Receive's.
	cause error
	late  func(cause error) // set by Settle
}

// Besides those of protoactor, the job actor takes these messages, and functions to call.
type (
	rankEnded  struct{ rank int }
	rankFailed struct{ failure *pml.Failure }
	failJob    struct{ cause error }
)

// NewJob spawns the job actor and its ranks. The end of ctx aborts the job.
func NewJob(ctx context.Context, config Config) *Job {
	j := &Job{ranks: make([]*Rank, len(config.Ranks)), byWorld: make([]*Rank, config.Size), hooks: config.Hooks}
	l, label := &j.life, strconv.FormatUint(jobs.Add(1), 10)
	l.parent, l.stopped = ctx, make(chan struct{})
	l.ctx, l.cancel = context.WithCancel(pprof.WithLabels(ctx, pprof.Labels(stacks.JobLabel, label)))

	j.buffers.init(&config)
	j.Router = newRouter(j, &config)
	j.Control = control.NewRouter(config.Process, j.Router.links, j.Do, j.abort)
	j.scheduler = progress.NewScheduler(config.policy(), j.Router.mailboxes)
	j.Router.network = &j.scheduler.Network
	if config.Simulation != nil {
		j.Simulation = newSimulation(j, &config)
	}
	j.box.Init(0, &j.Router.shared)
	for i, world := range config.Ranks {
		j.ranks[i] = newRank(j, world, config.Recovery)
	}
	j.pid = system().Root.Spawn(actor.PropsFromProducer(
		func() actor.Actor { return j },
		actor.WithMailbox(func() actor.Mailbox { return &j.box })))
	for _, f := range config.Faults {
		j.Simulation.inject(j.byWorld[f.Rank], f.At)
	}
	if config.Recovery {
		j.Failures.Enable(j.Control, &config.Identity, j.tellFailures)
	}
	return j
}

// Context returns the context that ends with the job.
func (j *Job) Context() context.Context { return j.life.ctx }

// Run has the rank actors go through the wire-up, after which each runs its body on a
// goroutine of its own. It returns when all have ended, or the wire-up has failed the job.
func (j *Job) Run(steps WireUp) {
	cancelled := make(chan struct{})
	stop := context.AfterFunc(j.life.parent, func() {
		j.Fail(j.life.parent.Err())
		close(cancelled)
	})
	w := j.start(steps)
	j.life.bodies.Wait()
	j.awaitBuffered()
	w.unwatch()
	if !stop() {
		<-cancelled
	}
}

// start begins the wire-up.
func (j *Job) start(steps WireUp) *wireUp {
	w := &wireUp{steps: steps, leader: j.ranks[0], unwatch: func() {}}
	j.life.bodies.Add(len(j.ranks))
	j.box.Ask(publish{w})
	return w
}

// Fail aborts the job, which ends with cause unless it has an earlier one.
func (j *Job) Fail(cause error) { j.box.Ask(failJob{cause}) }

// Abort is Fail without waiting for the job actor.
func (j *Job) Abort(cause error) { j.box.PostUserMessage(failJob{cause}) }

// Settle follows Run. A later cause goes to late instead of aborting the job: it
// may be only a peer's leaving after the end, or the loss of a message that a rank
// of another process still waits for.
func (j *Job) Settle(late func(cause error)) { j.box.Ask(func() { j.life.late = late }) }

// Do has the job actor call f, which must not block.
func (j *Job) Do(f func()) { j.box.PostUserMessage(f) }

// MarkDead fails all that depends on a process which has died for a reason.
func (j *Job) MarkDead(process int, reason error) {
	j.Router.links[process].Abandon(reason)
	j.Do(func() {
		j.Control.MarkDead(process)
		j.scheduler.Monitor.Record(progress.Progressed)
		j.hooks.ProcessDied()
	})
}

// Stop stops the actors and ends the job's context.
func (j *Job) Stop() {
	system().Root.Stop(j.pid)
	<-j.life.stopped
	j.life.cancel()
	j.scheduler.Stop()
}

// Receive implements actor.Actor.
func (j *Job) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		j.spawn(ctx)
	case publish:
		j.tellRanks(m)
	case failJob:
		j.abort(m.cause)
	case rankEnded:
		if err := j.life.parent.Err(); err != nil {
			j.abort(err)
		}
		j.scheduler.Monitor.Record(progress.Progressed)
		// Peers of a failed job must not go on as if the rank had returned.
		if j.life.cause == nil {
			j.hooks.RankEnded(m.rank)
		}
	case rankFailed:
		if j.life.cause == nil && j.life.parent.Err() == nil {
			j.Failures.Announce(m.failure)
		}
	case func():
		m()
	case *actor.Stopped:
		close(j.life.stopped)
	}
}

// HandleFailure implements actor.SupervisorStrategy. A panic in a rank's
// Receive ends the job. The actor resumes, so that it can release its waiters;
// a restart would lose them.
func (j *Job) HandleFailure(_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID,
	_ *actor.RestartStatistics, reason, message any,
) {
	i := slices.IndexFunc(j.ranks, func(r *Rank) bool { return r.pid.Equal(child) })
	j.abort(&fault.Rank{Rank: j.ranks[i].World(), Err: fmt.Errorf("its actor failed on a %T: %v", message, reason)})
	supervisor.ResumeChildren(child)
}

func (j *Job) spawn(ctx actor.Context) {
	var next *Rank
	props := actor.PropsFromProducer(
		func() actor.Actor { return next },
		actor.WithMailbox(func() actor.Mailbox { return &next.box }))
	for _, next = range j.ranks {
		// Names within the job differ, which is all that SpawnNamed can fail on.
		next.pid, _ = ctx.SpawnNamed(props, strconv.Itoa(next.World()))
	}
}

func (j *Job) tellRanks(message any) {
	for _, r := range j.ranks {
		r.box.PostUserMessage(message)
	}
}

// abort records the first cause and releases every rank. The end of the
// caller's context precedes whatever the ranks made of it.
func (j *Job) abort(cause error) {
	l := &j.life
	if l.cause != nil {
		return
	}
	if l.late != nil {
		l.late(cause)
		return
	}
	if err := l.parent.Err(); err != nil {
		cause = err
		if report := l.suspicion.Load(); report != nil {
			cause = fmt.Errorf("%w, after a %s", err, *report)
		}
	}
	l.cause = cause
	j.hooks.JobFailed(cause)
	for _, r := range j.ranks {
		r.unsure.Store(true)
	}
	l.aborted.Store(true)
	l.cancel()
	j.tellRanks(abortRank{})
	j.Failures.Abort()
}
