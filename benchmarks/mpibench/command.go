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

// runAll leaves out the tests and sizes that do not suit the job, and says which.
func (c *command) runAll(s *session, p *printer, world *mpi.Comm) error {
	for _, run := range c.runs {
		o, ranks := *run, cmp.Or(run.test.ranks.of(world.Size()), world.Size())
		s.tests++
		var tooLarge error
		o.sizes = slices.DeleteFunc(slices.Clone(o.sizes), func(size int) bool {
			err := o.checkMemory(size, ranks, s.site.mostOnHost)
			tooLarge = cmp.Or(tooLarge, err)
			return err != nil
		})
		var err error
		switch unsuited := o.checkRanks(ranks, s.site.hosts); {
		case unsuited != nil:
			err, o.sizes = p.note("Left out: %v.", unsuited), nil
		case tooLarge != nil:
			err = p.note("Left out, with the larger sizes: %v.", tooLarge)
		case len(o.sizes) == 0:
			err = p.note("Left out: no size suits %s.", o.test.name)
		}
		if err == nil && len(o.sizes) > 0 {
			err = onRanks(world, ranks, func(c *mpi.Comm) error { return o.run(s, p, c) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// onRanks calls f on so many ranks, while the others wait. The last rank is one of them, because
// it is the most likely to be on another host than the first.
func onRanks(world *mpi.Comm, ranks int, f func(*mpi.Comm) error) error {
	if ranks == world.Size() {
		return f(world)
	}
	return among(world, world.Rank() < ranks-1 || world.Rank() == world.Size()-1, f)
}

// among calls f on a communicator of the ranks that take part, and returns on all ranks when they have finished.
func among(world *mpi.Comm, takesPart bool, f func(*mpi.Comm) error) error {
	color := mpi.Undefined
	if takesPart {
		color = 0
	}
	part, err := world.Split(color, 0)
	if err == nil && takesPart {
		if err = f(part); err == nil {
			err = part.Free()
		}
	}
	if err != nil {
		return err
	}
	return world.Barrier()
}
