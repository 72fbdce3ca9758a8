package mpi_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// A player is one rank of a fault run. It prints what it has been told by Agree
// and Shrink, which must be the same on all survivors.
type player struct {
	*faultPlan
	world   *mpi.Comm
	fate    *victim // or nil
	made    int     // calls of the kind that the fate counts
	strays  *sync.WaitGroup
	history []any
}

// play returns the body of a run. The goroutines that failed ranks leave behind
// are counted in strays.
func (p *faultPlan) play(strays *sync.WaitGroup) func(world *mpi.Comm) error {
	return func(world *mpi.Comm) error {
		me := &player{faultPlan: p, world: world, strays: strays}
		if i := slices.IndexFunc(p.victims, func(v victim) bool { return v.rank == world.Rank() }); i >= 0 {
			me.fate = &p.victims[i]
		}
		err := me.run()
		if err == nil || errors.Is(err, errBoom) || !p.recovers() && errors.Is(err, mpi.ErrAborted) {
			return err
		}
		// As a mere failure of the rank, the survivors would get over it.
		_, _ = fmt.Fprintf(world.Stdout(), "rank %d is wrong: %v\n", world.Rank(), err)
		return world.Abort(3)
	}
}

func (me *player) run() (err error) {
	c := me.world
	for round := range me.rounds {
		if c, err = me.round(c, round); err != nil {
			return err
		}
	}
	if me.fate != nil {
		return me.die()
	}
	if c, err = c.Shrink(); err != nil {
		return err
	}
	survivors, err := mpi.AllgatherValue(c, me.world.Rank())
	if err != nil {
		return err
	}
	if failed := me.world.Failed(); len(failed)+len(survivors) != me.ranks {
		return fmt.Errorf("%v survive and %v have failed", survivors, failed)
	}
	_, err = fmt.Fprintln(me.world.Stdout(), survivors, me.history)
	return err
}

// round returns the communicator for the next.
func (me *player) round(c *mpi.Comm, round int) (*mpi.Comm, error) {
	ok := true
	for _, call := range me.rounds[round] {
		_, err := attempt(me, "step", func() (any, error) { return nil, me.step(c, call) })
		if err == nil {
			continue
		}
		if !me.isExcusable(c, err) {
			return nil, fmt.Errorf("%s in round %d: %w", call.name, round, err)
		}
		ok = false
		if me.revokes {
			if err := c.Revoke(); err != nil {
				return nil, err
			}
		}
		break
	}

	vote := ok && me.dissenters[round] != me.world.Rank()
	agreed, err := attempt(me, "Agree", func() (bool, error) { return c.Agree(vote) })
	switch me.history = append(me.history, agreed); {
	case err != nil:
		return nil, err
	case agreed && !vote:
		return nil, fmt.Errorf("round %d is agreed against this rank's vote", round)
	case agreed:
		return c, nil
	case me.dissenters[round] >= me.ranks && c.Failed() == nil && !me.mayRevoke():
		return nil, fmt.Errorf("round %d is not agreed, though nothing is amiss", round)
	}
	if me.simulation != nil { // or all would enter and leave Shrink at one instant, where no fault can meet them
		if err := c.Sleep(3 * me.simulation.computes(round, c.Rank())); err != nil {
			return nil, err
		}
	}
	rest, err := attempt(me, "Shrink", c.Shrink)
	if err != nil {
		return nil, err
	}
	me.history = append(me.history, members(rest.Group(), me.world.Group()))
	if c != me.world {
		err = c.Free()
	}
	return rest, err
}

func (me *player) step(c *mpi.Comm, call faultCall) error {
	s := stage{Comm: c, n: me.length, salt: call.salt}
	if me.simulation != nil {
		s.dir = me.simulation.dir
		if err := c.Sleep(me.simulation.computes(call.salt, c.Rank())); err != nil {
			return err
		}
	}
	return call.run(s)
}

func (me *player) isExcusable(c *mpi.Comm, err error) bool {
	if errors.Is(err, mpi.ErrRevoked) {
		return me.mayRevoke()
	}
	return errors.Is(err, mpi.ErrProcFailed) && c.Failed() != nil
}

// attempt makes a call, unless the rank's time has come.
func attempt[T any](me *player, kind string, call func() (T, error)) (none T, _ error) {
	v := me.fate
	if v == nil || v.kind != kind {
		return call()
	}
	me.made++
	if me.made != v.after+1 {
		return call()
	}
	switch {
	case v.delay > 0 && v.how == "kill":
		time.AfterFunc(v.delay, func() { _ = me.die() })
		return call()
	case v.delay > 0 && me.simulation != nil:
		me.simulation.outlast(me.world.Go(func() error { return errorOf(call()) }), me.world, v.delay)
	case v.delay > 0:
		me.strays.Go(func() { _, _ = call() })
		time.Sleep(v.delay)
	}
	return none, me.die()
}

func (me *player) die() error {
	switch me.fate.how {
	case "kill":
		killOwnProcess()
	case "Fault":
		return cmp.Or(me.world.Sleep(time.Hour), errors.New("the rank has outlived its fault"))
	}
	return failures[me.fate.how].fail(me.world)
}

// killOwnProcess sends SIGKILL.
func killOwnProcess() {
	self, _ := os.FindProcess(os.Getpid())
	_ = self.Kill()
	time.Sleep(time.Hour)
}
