package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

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
	world       *mpi.Comm // carries the timed messages
	team        *mpi.Comm // the ranks that are not idle, which are the first of the world
	rank, ranks int       // in the team
	out         io.Writer
	arena       arena
	round       int // counts the fillings of the send buffers
}

// run is the body of every rank. Only rank 0 prints.
func (o *options) run(world *mpi.Comm) error {
	c := clockOf(world)
	startUp := c.now()
	if err := o.checkRanks(world.Size()); err != nil {
		return err
	}
	switch {
	case o.test.kind == startUpKind:
		j := o.newJob(world, world)
		r, err := j.summarize(o.sizes[0], 1, micros(startUp))
		if err != nil {
			return err
		}
		return j.print(0, r)
	case o.idle:
		return o.runBesideIdlers(world)
	}
	return o.newJob(world, world).sweep()
}

func (o *options) newJob(world, team *mpi.Comm) *job {
	j := &job{options: o, clock: clockOf(world), world: world, team: team, rank: team.Rank(), ranks: team.Size(), out: world.Stdout()}
	if bytes := o.footprint(j.ranks, slices.Max(o.sizes)); o.session != nil {
		o.session.join(j, bytes)
	} else {
		j.arena = newArena(bytes)
	}
	return j
}

func (o *options) runBesideIdlers(world *mpi.Comm) error {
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
	if err := cmp.Or(o.newJob(world, team).sweep(), team.Free()); err != nil || world.Rank() != 0 {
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
		if err == nil && i == 0 && j.duration > 0 && j.session == nil {
			r, err = j.measureSize(size)
		}
		if err != nil {
			return fmt.Errorf("%s of %d bytes: %w", j.test.name, size, err)
		}
		if err := j.print(i, r); err != nil {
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

// print reports the result of the i'th size.
func (j *job) print(i int, r result) error {
	if j.rank != 0 {
		return nil
	}
	text, err := j.format(j.options, r, i)
	if err == nil {
		_, err = io.WriteString(j.out, text)
	}
	return err
}
