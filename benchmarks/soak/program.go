package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// A program follows from its seed. Every rank runs the same lanes, each on a goroutine.
type program struct {
	seed       uint64
	transcript *transcript // nil unless the job is simulated
}

func (p program) String() string { return fmt.Sprint("seed ", p.seed) }

const (
	maxLanes     = 3
	stepsPerLane = 20
	maxDepth     = 2
)

// A lane is one goroutine's sequence of steps, on a communicator of its own.
type lane struct {
	program
	comm   *mpi.Comm
	world  *mpi.Comm // shared by all lanes, which keep to their number as the tag
	number int
	depth  int        // of derived communicators
	common *rand.Rand // gives the same numbers on every member
	own    *rand.Rand
}

func (p program) run(world *mpi.Comm) error {
	random := rand.New(rand.NewPCG(p.seed, 1))
	lanes := make([]mpi.Request, 1+random.IntN(maxLanes))
	for number := range lanes {
		comm, err := ringOf(world)
		if err != nil {
			return err
		}
		l := &lane{program: p, comm: comm, world: world, number: number}
		l.reseed(random.Uint64())
		lanes[number] = world.Go(func() error { return l.run(stepsPerLane) })
	}
	for _, result := range mpi.WaitEach(lanes) {
		if result.Err != nil {
			return result.Err // which releases the other lanes
		}
	}
	return nil
}

// ringOf returns a communicator of the same ranks, on a periodic line.
func ringOf(c *mpi.Comm) (*mpi.Comm, error) { return c.Cart([]int{c.Size()}, []bool{true}) }

func (l *lane) reseed(seed uint64) {
	l.common, l.own = rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, 1+uint64(l.comm.Rank())))
}

// run frees the communicator at its end.
func (l *lane) run(steps int) error {
	for i := range steps {
		name, step := "exchange", l.exchange
		switch kind := l.common.IntN(17); {
		case kind < 3:
			name, step = "collectives", l.collectives
		case kind == 3:
			name, step = "cancel", l.cancel
		case kind == 4 && l.depth == 0:
			name, step = "ring", l.ring
		case kind == 5 && l.depth < maxDepth:
			name, step = "derive", l.derive
		case kind == 6:
			name, step = "views", l.views
		case kind == 7:
			name, step = "AlltoallView", l.alltoallView
		case kind == 8:
			name, step = "neighbors", l.neighbors
		case kind == 9:
			name, step = "Exchange", l.sparseExchange
		case kind == 10:
			name, step = "windows", l.windows
		case kind == 11:
			name, step = "files", l.files
		case kind == 12:
			name, step = "sleep", l.sleep
		case kind == 13:
			name, step = "view ring", l.viewRing
		case kind == 14:
			name, step = "revoke", l.revoke
		}
		if err := step(); err != nil {
			return fmt.Errorf("lane %d, step %d, %s: %w", l.number, i, name, err)
		}
		l.note(i)
	}
	return l.comm.Free()
}

// derive runs a few steps on a part of the communicator, in another order.
func (l *lane) derive() error {
	seed := l.common.Uint64()
	part, color, err := pick(l.common, l.split, l.split, l.createGroup)()
	if part == nil {
		return err
	}
	comm, err := ringOf(part)
	err = cmp.Or(err, part.Free())
	if err != nil {
		return err
	}
	inner := &lane{program: l.program, comm: comm, number: l.number, depth: l.depth + 1}
	inner.reseed(seed + uint64(color))
	return inner.run(3)
}

// split returns the rank's part of the communicator or nil, and what tells that from the other parts.
func (l *lane) split() (part *mpi.Comm, color int, err error) {
	colors := 1 + l.common.IntN(3)
	color = pick(l.own, mpi.Undefined, 0, l.own.IntN(colors), l.own.IntN(colors), l.own.IntN(colors))
	part, err = l.comm.Split(color, l.own.IntN(4))
	return part, color, err
}

// createGroup is split by the members of one group alone. The others use Self meanwhile.
func (l *lane) createGroup() (part *mpi.Comm, color int, err error) {
	members := l.common.Perm(l.comm.Size())[l.common.IntN(l.comm.Size()):]
	if !slices.Contains(members, l.comm.Rank()) {
		part, err = l.comm.Self().Dup()
		return part, 1, err
	}
	g, err := l.comm.Group().Incl(members...)
	if err == nil {
		part, err = l.comm.CreateGroup(g, 0)
	}
	return part, 0, err
}

// ring passes a slice and a value on the world, beside the other lanes.
func (l *lane) ring() error {
	type letter struct {
		From string
		Body []uint32
	}
	p, ranks, rank := l.payload(1), l.world.Size(), l.world.Rank()
	left, right := (rank+ranks-1)%ranks, (rank+1)%ranks
	buf := p.of(rank).data()
	if _, err := mpi.Sendrecv(l.world, buf, right, l.number, buf, mpi.AnySource, l.number); err != nil {
		return err
	}
	sent := mpi.IsendValue(l.world, letter{fmt.Sprint(rank), buf}, left, maxLanes+l.number)
	back, _, err := mpi.RecvValue[letter](l.world, right, maxLanes+l.number)
	if err == nil && back.From != fmt.Sprint(right) {
		err = fmt.Errorf("%w: a letter from %q", errWrong, back.From)
	}
	return cmp.Or(err, mpi.WaitAll(sent), p.of(left).check(buf), p.of(rank).check(back.Body))
}

// sleep lets the ranks drift apart.
func (l *lane) sleep() error {
	start, d := l.comm.Now(), time.Duration(l.own.IntN(100))*time.Microsecond
	if err := l.comm.Sleep(d); err != nil {
		return err
	}
	if slept := l.comm.Now().Sub(start); slept < d {
		return fmt.Errorf("%w: a sleep of %v has taken %v", errWrong, d, slept)
	}
	return nil
}

// thresholds are lengths, in elements, at which a message takes another path.
var thresholds = []int{0, 6, 512, 1024, 2048, 4096, 8192, 16384}

// payload draws one that all members know, shorter if there are to be many.
func (l *lane) payload(many int) payload {
	n := int(math.Exp2(19 * l.common.Float64() * l.common.Float64()))
	if l.common.IntN(4) == 0 {
		n = pick(l.common, thresholds...) + l.common.IntN(2)
	}
	return payload{l.common.Uint32(), min(n, 1<<19/many)}
}
