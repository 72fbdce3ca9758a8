package actors

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime/pprof"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
	"github.com/mpigo/mpigo/transports"
)

// system is shared by the jobs of a process, because making one is slow.
var system = sync.OnceValue(func() *actor.ActorSystem {
	return actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
})

// jobs numbers them, for their labels.
var jobs atomic.Uint64

// ringBudget is the smallest budget for unexpected messages beside which a
// rank's ring, which is not charged to it, is negligible.
const ringBudget = 4 << 20

// Config describes one process's part of a job.
type Config struct {
	Process, Processes int
	Size               int   // ranks in the job
	Ranks              []int // those of this process, in rising order
	Threads            int   // how many goroutines can run at once, or 0 if Go has more threads than cores
	Spin               bool  // whether there is a thread for each rank
	Shared             bool  // those threads take turns with others at the cores
	EagerLimit         int   // the largest send that need not wait for its receive; 0 for none
	LinkEagerLimit     int   // likewise, to another process
	UnexpectedLimit    int64 // the budget for messages that wait for theirs, in bytes
	// OnFailure is told the first cause. It must not block.
	OnFailure func(cause error)
	// Under Recovery the job outlives a rank's body that fails. OnRankFailure
	// is told of one in this process, on its goroutine. The job actor tells OnEnd
	// of each rank that has ended in whichever way, and OnDeath of a buried process.
	// OnLoss is told of a process that cannot be reached. It must not block.
	Recovery      bool
	OnRankFailure func(error)
	OnEnd         func(rank int)
	OnLoss        func(*fault.Lost)
	OnDeath       func()
	// Traffic, if not nil, counts the bytes that the ranks send to each process.
	Traffic []atomic.Int64
}

// A Job is the actor that supervises the ranks of one process. Its life is
// NewJob, Cards, then Connect and Run or else Fail, Settle, and Stop.
type Job struct {
	// Every message reads these. Once the ranks run only the atomic ones change, and seldom.
	ctx        context.Context
	ranks      []*Rank // by rank in the world; nil for those of other processes
	local      []*Rank
	world      *Group
	owners     []int32 // the process of each rank
	self       transports.Endpoint
	links      []*pml.Link // by process; nil for this one
	inboxes    []peerInbox
	pollers    []transports.Poller  // the modules in use that a waiting rank can drive
	presences  []extension.Presence // those that show peers when a rank polls
	pollCost   int                  // of looking at them and the mailbox, in polls of the mailbox
	store      *pml.Store
	eagerLimit int
	linkLimit  int
	maxTaken   int // the largest receive that Take tries
	spins      bool
	shares     bool        // its threads have no cores to themselves
	jostled    atomic.Bool // and another thread has lately wanted one
	yields     int         // how often a rank that does not spin gives way before it sleeps
	wary       bool        // ctx can end, or a rank fail, before the job is aborted
	monitor    Monitor
	failures   atomic.Pointer[pml.Failures]
	traffic    []atomic.Int64
	recovery   *recovery // or nil
	onLoss     func(*fault.Lost)
	process    int
	label      string // on its goroutines
	aborted    atomic.Bool
	body       func(*Rank) error
	pid        *actor.PID

	box       mailbox
	cards     chan []int
	bodies    sync.WaitGroup
	stopped   chan struct{}
	suspicion atomic.Pointer[string] // the report on a job that seems to hang
	inquiry   inquiry
	bursts    bursts
	dropped   pml.Dropped
	slack     slack
	dead      []atomic.Bool                 // by process
	nextDeath atomic.Pointer[chan struct{}] // closed and replaced once dead has one more

	// These are Receive's.
	parent        context.Context
	cancel        context.CancelFunc
	late          func(cause error) // set by Settle
	notes         exchange
	cause         error
	onFailure     func(error)
	onRankFailure func(error)
	onEnd         func(int)
	onDeath       func()
}

// Besides those of protoactor, the job actor takes these messages.
type (
	rankEnded  struct{ rank int }
	rankFailed struct{ failure *pml.Failure }
	failJob    struct{ cause error }
)

// NewJob spawns the job actor and its ranks. The end of ctx aborts the job.
func NewJob(ctx context.Context, config Config) *Job {
	j := &Job{
		parent:        ctx,
		ranks:         make([]*Rank, config.Size),
		local:         make([]*Rank, len(config.Ranks)),
		links:         make([]*pml.Link, config.Processes),
		inboxes:       make([]peerInbox, config.Processes),
		eagerLimit:    cmp.Or(config.EagerLimit, -1),
		linkLimit:     cmp.Or(config.LinkEagerLimit, -1),
		spins:         config.Spin,
		shares:        config.Shared,
		process:       config.Process,
		traffic:       config.Traffic,
		label:         strconv.FormatUint(jobs.Add(1), 10),
		dead:          make([]atomic.Bool, config.Processes),
		notes:         exchange{sent: make([]int64, config.Processes), received: make([]int64, config.Processes)},
		bursts:        bursts{to: make([]burst, config.Processes)},
		onRankFailure: config.OnRankFailure,
		onEnd:         config.OnEnd,
		onLoss:        config.OnLoss,
		onDeath:       config.OnDeath,
		cards:         make(chan []int, 1),
		onFailure:     config.OnFailure,
		stopped:       make(chan struct{}),
	}
	// Every process, this one included, gets an equal share of the budget.
	share := config.UnexpectedLimit / int64(config.Processes)
	j.store = pml.NewStore(share, config.EagerLimit, j.links)
	for process := range j.links {
		if process != config.Process {
			j.links[process] = pml.NewLink(process, linkHost{j}, share)
			j.inboxes[process] = peerInbox{j.links[process], j.ranks}
		}
	}
	j.jostled.Store(config.Shared)
	if !config.Spin && len(config.Ranks) <= maxYielders {
		j.yields = yieldsBeforeSleep
	}
	if !config.Spin && config.Processes == 1 && config.UnexpectedLimit >= ringBudget {
		j.slack.threads = config.Threads
	}
	j.wary = ctx.Done() != nil || config.Recovery
	j.monitor.init()
	j.nextDeath.Store(new(make(chan struct{})))
	j.ctx, j.cancel = context.WithCancel(pprof.WithLabels(ctx, pprof.Labels(stacks.JobLabel, j.label)))
	letters := new(sync.Pool)
	j.box.init(0, false, j.store, letters)
	for i, world := range config.Ranks {
		r := &Rank{job: j}
		r.box.init(world, config.Spin && config.UnexpectedLimit >= ringBudget, j.store, letters)
		r.matcher.Init(world, j.store, &j.dropped, &r.box.transfers)
		r.matcher.Recovery = config.Recovery
		j.local[i], j.ranks[world] = r, r
	}
	j.local[0].cards = &gathering{complete: j.cards}
	j.pid = system().Root.Spawn(actor.PropsFromProducer(
		func() actor.Actor { return j },
		actor.WithMailbox(func() actor.Mailbox { return &j.box })))
	if config.Recovery {
		j.prepareRecovery()
	}
	return j
}

// Context returns the context that ends with the job.
func (j *Job) Context() context.Context { return j.ctx }

// Cards returns the ranks whose cards the leader has received, in rising order.
func (j *Job) Cards() []int {
	ranks := <-j.cards
	slices.Sort(ranks)
	return ranks
}

// Run has the leader announce the start, upon which each rank runs body on
// a goroutine of its own. It returns when all have ended.
func (j *Job) Run(body func(*Rank) error) {
	j.body = body
	j.bodies.Add(len(j.local))
	cancelled := make(chan struct{})
	stop := context.AfterFunc(j.parent, func() {
		j.Fail(j.parent.Err())
		close(cancelled)
	})
	j.local[0].box.ask(announce{})
	if !j.spins {
		j.watch()
		defer j.unwatch()
	}
	j.bodies.Wait()
	if !stop() {
		<-cancelled
	}
}

// Fail aborts the job, which ends with cause unless it has an earlier one.
func (j *Job) Fail(cause error) { j.box.ask(failJob{cause}) }

// Abort is Fail without waiting for the job actor.
func (j *Job) Abort(cause error) { j.tell(failJob{cause}) }

// Settle follows Run. A later cause goes to late instead of aborting the job: it
// may be only a peer's leaving after the end, or the loss of a message that a rank
// of another process still waits for.
func (j *Job) Settle(late func(cause error)) { j.box.ask(inspect(func() { j.late = late })) }

// Do has the job actor call f, which must not block.
func (j *Job) Do(f func()) { j.tell(inspect(f)) }

// Stop stops the actors and ends the job's context.
func (j *Job) Stop() {
	system().Root.Stop(j.pid)
	<-j.stopped
	j.cancel()
}

func (j *Job) tell(message any) { j.box.PostUserMessage(message) }

// Receive implements actor.Actor.
func (j *Job) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		j.spawn(ctx)
	case failJob:
		j.abort(m.cause)
	case rankEnded:
		if err := j.parent.Err(); err != nil {
			j.abort(err)
		}
		j.monitor.note(Moved)
		// Peers of a failed job must not go on as if the rank had returned.
		if j.onEnd != nil && j.cause == nil {
			j.onEnd(m.rank)
		}
	case rankFailed:
		j.supervise(m.failure)
	case *note:
		j.read(m)
	case inspect:
		m()
	case *actor.Stopped:
		close(j.stopped)
	}
}

// HandleFailure implements actor.SupervisorStrategy. A panic in a rank's
// Receive ends the job. The actor resumes, so that it can release its waiters;
// a restart would lose them.
func (j *Job) HandleFailure(_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID,
	_ *actor.RestartStatistics, reason, message any,
) {
	i := slices.IndexFunc(j.local, func(r *Rank) bool { return r.pid.Equal(child) })
	j.abort(&fault.Rank{Rank: j.local[i].World(), Err: fmt.Errorf("its actor failed on a %T: %v", message, reason)})
	supervisor.ResumeChildren(child)
}

func (j *Job) spawn(ctx actor.Context) {
	var next *Rank
	props := actor.PropsFromProducer(
		func() actor.Actor { return next },
		actor.WithMailbox(func() actor.Mailbox { return &next.box }))
	for _, next = range j.local {
		// Names within the job differ, which is all that SpawnNamed can fail on.
		next.pid, _ = ctx.SpawnNamed(props, strconv.Itoa(next.World()))
	}
	var message any = introduce{j.local[0].pid}
	for _, r := range j.local {
		ctx.Send(r.pid, message)
	}
}

// abort records the first cause and releases every rank. The end of the
// caller's context precedes whatever the ranks made of it.
func (j *Job) abort(cause error) {
	if j.cause != nil {
		return
	}
	if j.late != nil {
		j.late(cause)
		return
	}
	if err := j.parent.Err(); err != nil {
		cause = j.withSuspicion(err)
	}
	j.cause = cause
	j.onFailure(cause)
	j.aborted.Store(true)
	j.cancel()
	for _, r := range j.local {
		r.box.PostUserMessage(abortRank{})
	}
	j.reviewHearsay()
}
