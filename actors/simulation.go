package actors

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/actors/internal/mailbox"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/simulation"
)

// A Simulation is what a simulated job has beyond others. All its ranks are in one process, because what a
// process keeps about its peers would otherwise grow with the square of the job. But no message goes
// straight to a mailbox: each takes a link between two ranks, over the modelled transport.
type Simulation struct {
	*simulation.Scheduler
	Matches

	job         *Job
	check       bool
	routes      pml.Routes         // to the peers that simulation.Hosts lists
	eagerLimits [2]int             // likewise
	noMailboxes []*mailbox.Mailbox // as long as the job
	connections connections

	counter  func(rt *Router, dest, bytes int) // count, without allocating
	messages atomic.Int64
	bytes    [2]atomic.Int64 // by route
	elapsed  atomic.Int64    // when a body has last ended
}

func newSimulation(j *Job, config *Config) *Simulation {
	s := &Simulation{Scheduler: config.Simulation, job: j, check: config.Check, noMailboxes: make([]*mailbox.Mailbox, config.Size)}
	s.eagerLimits = [...]int{cmp.Or(config.EagerLimit, -1), cmp.Or(config.LinkEagerLimit, -1)}
	// The modelled machine has one process on each host.
	s.connections.credit = config.UnexpectedLimit / int64(s.Platform.Hosts(config.Size))
	if s.Searches() && config.EagerLimit > 0 { // MPI lets any send be buffered
		s.eagerLimits, s.connections.credit = [...]int{pml.MaxEager, pml.MaxEager}, config.UnexpectedLimit
	}
	s.counter = s.count
	s.connections.sources, s.connections.others = make([]source, config.Size), make(map[connectionKey]*connection)
	j.Router.shared.Pool = pml.NewPool(config.UnexpectedLimit, config.EagerLimit, s.connections.farLink)
	return s
}

// add takes a new rank.
func (s *Simulation) add(r *Rank) {
	r.Router = &Router{OneSided: s.job.Router.OneSided, mailboxes: s.noMailboxes, simulation: s, rank: r.World()}
	r.Router.counter = s.counter
	r.box.Matcher.Simulation = s
	s.Uses(r.World(), memory.RegionOf(r), memory.RegionOf(r.Router))
	r.unsure.Store(true) // so that every call asks whether it is scheduled
}

func (s *Simulation) count(rt *Router, dest, bytes int) {
	s.messages.Add(1)
	s.bytes[s.routeIndex(rt.rank, dest)].Add(int64(bytes))
}

// addProcs chooses the routes.
func (s *Simulation) addProcs() error {
	for _, module := range s.Modules() {
		s.routes.Modules = append(s.routes.Modules, &pml.Module{Module: module, Transport: simulation.Transport})
	}
	return s.routes.AddProcs(s.job.Context(), 0, []pml.Peer{{Host: simulation.Hosts[0]}, {Host: simulation.Hosts[1]}})
}

func (s *Simulation) routeIndex(source, dest int) int {
	if s.Platform.Host(source) == s.Platform.Host(dest) {
		return 0
	}
	return 1
}

// Route returns that between two ranks of the world.
func (s *Simulation) Route(source, dest int) *pml.Route {
	return s.routes.To(s.routeIndex(source, dest))
}

// Run is that of the job, whose supervisor deals with a standstill.
func (s *Simulation) Run(steps WireUp, supervisor simulation.Supervisor) {
	j := s.job
	if parent := j.life.parent; parent.Done() != nil {
		defer s.AfterFunc(parent, simulation.NoRank, func() { j.Fail(parent.Err()) })()
	}
	j.start(steps)
	s.Scheduler.Run(j.life.parent, supervisor)
}

func (s *Simulation) bodyEnded() { s.elapsed.Store(int64(s.Elapsed())) }

// Totals returns when the last body has ended, and how many messages have been sent.
func (s *Simulation) Totals() (elapsed time.Duration, messages int64) {
	return time.Duration(s.elapsed.Load()), s.messages.Load()
}

// BytesSent returns those of all messages, by the device of their route.
func (s *Simulation) BytesSent() map[string]int64 {
	bytes := make(map[string]int64)
	for route := range s.bytes {
		if sent := s.bytes[route].Load(); sent > 0 {
			bytes[simulation.Transport+" "+s.routes.To(route).First[0].Device] = sent
		}
	}
	return bytes
}
