package runtime

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/platform"
	"github.com/mpigo/mpigo/internal/simulation"
	"github.com/mpigo/mpigo/runtime/components"
	"github.com/mpigo/mpigo/runtime/internal/hang"
)

// A Simulation describes a simulated job.
type Simulation struct {
	Ranks    int
	Seed     uint64
	Platform platform.Platform
	Faults   []actors.Fault
}

// An Outcome is what such a job has done, up to its end or its failure.
type Outcome struct {
	Elapsed         time.Duration // until the last body has ended
	Messages, Bytes int64
	Digest          uint64 // of the order of all matches
	// Wildcards has the latest matches of receives and probes with one. EarlierWildcards counts the others.
	Wildcards        []actors.WildcardMatch
	EarlierWildcards int
}

func (s *Simulation) validate() error {
	if s.Ranks < 1 || s.Ranks > platform.MaxRanks {
		return fmt.Errorf("%w: a simulation has 1 to %d ranks, not %d", fault.ErrArg, platform.MaxRanks, s.Ranks)
	}
	for i, f := range s.Faults {
		switch {
		case f.Rank < 0 || f.Rank >= s.Ranks:
			return fault.Classify(fmt.Sprintf("%v: Faults[%d].Rank is %d, not 0 to %d", fault.ErrArg, i, f.Rank, s.Ranks-1), fault.ErrArg, fault.ErrRank)
		case f.At < 0:
			return fmt.Errorf("%w: Faults[%d].At is %v, which is before the job begins", fault.ErrArg, i, f.At)
		}
	}
	return s.Platform.Validate()
}

// Simulate is Run for a simulated job.
func Simulate(ctx context.Context, s Simulation, config Config, body func(world *comm.Comm) error) (Outcome, error) {
	if err := s.validate(); err != nil {
		return Outcome{}, err
	}
	processes, err := bootstrap.Local(s.Ranks, 1, 1)
	if err != nil {
		return Outcome{}, err
	}
	return s.simulate(ctx, processes, config, body)
}

// simulate is Simulate for a valid simulation, whose one process has the given bootstrap.
func (s *Simulation) simulate(ctx context.Context, processes []bootstrap.Bootstrap, config Config, body func(world *comm.Comm) error) (Outcome, error) {
	config.simulated = &simulated{Simulation: *s, scheduler: simulation.New(s.Platform, s.Ranks, s.Seed)}
	err := Run(ctx, processes, config, body)
	return config.simulated.outcome, err
}

// simulated is the state of a simulated job's one process.
type simulated struct {
	Simulation
	scheduler *simulation.Scheduler
	watcher   *hang.Simulated
	outcome   Outcome
}

// configure has the job run on the scheduler, and choose its algorithms as a core for each rank would.
func (s *simulated) configure(p *process, config *actors.Config) {
	config.Simulation, config.Faults, config.Check, config.Traffic = s.scheduler, s.Faults, p.Check, nil
	p.Settings.Cores = cmp.Or(s.Platform.RanksPerHost, 1)
	p.Settings.Check = p.Check || s.scheduler.Searches()
}

// run is the part of the process's life in which the ranks have theirs.
func (s *simulated) run(p *process, opened components.Transports) {
	job := actors.Inspector{Job: p.Job}
	s.watcher = hang.NewSimulated(job, job.Scope(false, Run), p.Logger)
	simulation := p.Job.Simulation
	simulation.Run(p.wireUp(opened, false), s.watcher)

	o := &s.outcome
	o.Elapsed, o.Messages = simulation.Totals()
	o.Digest = simulation.Digest()
	o.Wildcards, o.EarlierWildcards = simulation.Wildcards()
	for _, bytes := range simulation.BytesSent() {
		o.Bytes += bytes
	}
}
