package main

import (
	"cmp"
	"io"
	"os"
	"slices"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// A command is a command line, which all ranks share.
type command struct {
	runs   []*options // one, or one for each test
	all    bool
	format *format
}

// A session is what one rank keeps from test to test.
type session struct {
	out, notices io.Writer
	startUp      time.Duration
	site         *site // nil until it has been surveyed
	arena        arena // which only ever grows
	tests        int   // counts those of the job so far, so that no test finds its data left by the one before
	serving      bool
}

// run is the body of every rank.
func (c *command) run(world *mpi.Comm) error {
	clock := clockOf(world)
	return c.runIn(&session{out: world.Stdout(), notices: os.Stderr, startUp: clock.now()}, world)
}

func (c *command) runIn(s *session, world *mpi.Comm) (err error) {
	where := &site{hosts: 1, mostOnHost: world.Size()}
	if c.format != oneLine { // which times whole launches, and says nothing of the site
		if s.site == nil {
			if s.site, err = survey(world); err != nil {
				return err
			}
		}
		where = s.site
	}
	p := &printer{format: c.format, out: s.out, notices: s.notices, conditions: where.conditions, silent: world.Rank() != 0}
	defer func() { err = cmp.Or(err, p.close()) }()
	if c.all {
		return c.runAll(s, p, world)
	}
	o := c.runs[0]
	s.tests++
	if err := cmp.Or(o.checkRanks(world.Size(), where.hosts), o.checkMemory(o.largest(), world.Size(), where.mostOnHost)); err != nil {
		return err
	}
	return o.run(s, p, world)
}

func (s *session) reserve(bytes int) {
	if len(s.arena.memory) < bytes {
		s.arena = newArena(bytes)
	}
}

// runAll takes its buffers once, as those that it had outgrown would wait for the garbage collector.
func (c *command) runAll(s *session, p *printer, world *mpi.Comm) error {
	runs, err := c.fitTo(s.site, p, world.Size())
	if err != nil {
		return err
	}
	bytes := 0
	for _, o := range runs {
		if ranks := o.test.ranks.of(world.Size()); o.test.kind != allPairsKind && takesPart(world, ranks) {
			bytes = max(bytes, o.footprint(world.Rank(), ranks, o.largest()))
		}
	}
	s.reserve(bytes)
	for _, o := range runs {
		s.tests++
		if err := onRanks(world, o.test.ranks.of(world.Size()), func(c *mpi.Comm) error { return o.run(s, p, c) }); err != nil {
			return err
		}
	}
	return nil
}

// fitTo leaves out the tests and sizes that do not suit the job, and says which.
func (c *command) fitTo(where *site, p *printer, size int) (runs []*options, err error) {
	for _, run := range c.runs {
		o, ranks := *run, cmp.Or(run.test.ranks.of(size), size)
		var tooLarge error
		o.sizes = slices.DeleteFunc(slices.Clone(o.sizes), func(size int) bool {
			err := o.checkMemory(size, ranks, where.mostOnHost)
			tooLarge = cmp.Or(tooLarge, err)
			return err != nil
		})
		switch unsuited := o.checkRanks(ranks, where.hosts); {
		case unsuited != nil:
			err, o.sizes = p.note("Left out: %v.", unsuited), nil
		case tooLarge != nil:
			err = p.note("Left out, with the larger sizes: %v.", tooLarge)
		case len(o.sizes) == 0:
			err = p.note("Left out: no size suits %s.", o.test.name)
		}
		if err != nil {
			return nil, err
		}
		if len(o.sizes) > 0 {
			runs = append(runs, &o)
		}
	}
	return runs, nil
}

// onRanks calls f on so many ranks, while the others wait.
func onRanks(world *mpi.Comm, ranks int, f func(*mpi.Comm) error) error {
	if ranks == world.Size() {
		return f(world)
	}
	return among(world, takesPart(world, ranks), f)
}

// takesPart reports whether the caller is in a test of so many ranks. The last rank always is, because
// it is the most likely to be on another host than the first.
func takesPart(world *mpi.Comm, ranks int) bool {
	return world.Rank() < ranks-1 || world.Rank() == world.Size()-1
}

// among calls f on a communicator of the ranks that take part, and returns on all ranks when they have finished.
func among(world *mpi.Comm, isMember bool, f func(*mpi.Comm) error) error {
	color := mpi.Undefined
	if isMember {
		color = 0
	}
	part, err := world.Split(color, 0)
	if err == nil && isMember {
		if err = f(part); err == nil {
			err = part.Free()
		}
	}
	if err != nil {
		return err
	}
	return world.Barrier()
}
