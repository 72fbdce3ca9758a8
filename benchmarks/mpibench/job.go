package main

import (
	"cmp"
	"fmt"

	"github.com/mpigo/mpigo/mpi"
)

const (
	dataTag = 100 + iota
	replyTag
	releaseTag
	firstPostedTag
)

// A job is one rank's state through all sizes of a test.
type job struct {
	*options
	clock
	printer     *printer
	world       *mpi.Comm // carries the timed messages
	team        *mpi.Comm // the ranks that are not idle, which are the first of the world
	rank, ranks int       // in the team
	arena       arena
	round       int // counts the fillings of the send buffers
	serving     bool
}

// run runs the test on all ranks of world, which must suit it.
func (o *options) run(s *session, p *printer, world *mpi.Comm) error {
	switch {
	case o.test.kind == startUpKind:
		r, err := o.newJob(s, p, world, world).summarize(o.sizes[0], 1, micros(s.startUp))
		if err != nil {
			return err
		}
		return p.print(o, r)
	case o.test.kind == allPairsKind:
		return o.allPairs(s, p, world)
	case o.idle:
		return o.runBesideIdlers(s, p, world)
	}
	return o.newJob(s, p, world, world).sweep()
}

func (o *options) newJob(s *session, p *printer, world, team *mpi.Comm) *job {
	s.reserve(o.footprint(team.Rank(), team.Size(), o.largest()))
	return &job{
		options: o, clock: clockOf(world), printer: p, world: world, team: team, rank: team.Rank(), ranks: team.Size(),
		arena: s.arena, round: s.tests, serving: s.serving,
	}
}

func (o *options) runBesideIdlers(s *session, p *printer, world *mpi.Comm) error {
	if world.Rank() >= 2 {
		if _, err := world.Split(mpi.Undefined, 0); err != nil {
			return err
		}
		_, err := mpi.Recv[byte](world, nil, 0, releaseTag)
		return err
	}
	team, err := world.Split(0, 0)
	if err != nil {
		return err
	}
	if err := cmp.Or(o.newJob(s, p, world, team).sweep(), team.Free()); err != nil || world.Rank() != 0 {
		return err
	}
	for idler := 2; idler < world.Size(); idler++ {
		if err := mpi.Send[byte](world, nil, idler, releaseTag); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) peer() int { return (j.rank + j.ranks/2) % j.ranks }

func (j *job) sweep() error {
	complete := j.post()
	for i, size := range j.sizes {
		r, err := j.measureSize(size)
		// A short first run also times what start-up has left to do. The client of -serve repeats runs itself.
		if err == nil && i == 0 && j.duration > 0 && !j.serving {
			r, err = j.measureSize(size)
		}
		if err != nil {
			return fmt.Errorf("%s of %d bytes: %w", j.test.name, size, err)
		}
		if err := j.printer.print(j.options, r); err != nil {
			return err
		}
	}
	return complete()
}

func (j *job) measureSize(size int) (result, error) {
	w := j.workload(size)
	r, err := j.measure(w, size)
	if err == nil && w.free != nil {
		err = w.free()
	}
	return r, err
}

// workload reuses the buffers of the one before.
func (j *job) workload(size int) *workload {
	j.arena.used = 0
	w := j.test.workload(j, size)
	w.clock = j.clock
	return w
}

// post starts the receives of -posted. They name the peer, so a library that
// keeps a list for each source has to pass all of them for every timed message.
func (j *job) post() (complete func() error) {
	out, in := block{data: make([]byte, j.posted), sender: j.rank}, block{data: make([]byte, j.posted), sender: j.peer()}
	out.fill(0)
	requests := make([]mpi.Request, j.posted)
	for i := range requests {
		requests[i] = mpi.Irecv(j.world, in.data[i:i+1], j.peer(), firstPostedTag+i)
	}
	return func() error {
		for i := range requests {
			if err := mpi.Send(j.world, out.data[i:i+1], j.peer(), firstPostedTag+i); err != nil {
				return err
			}
		}
		if err := mpi.WaitAll(requests...); err != nil {
			return err
		}
		return in.check(0)
	}
}
