// Package collectives holds the collective algorithms. Each is straight,
// blocking code over bytes, built from messages between rank actors.
//
// Costs are given for p ranks and n bytes, with α the time for a message, β
// for moving a byte and γ for reducing one.
//
// The package is part of the engine and carries no promise of compatibility.
package collectives

import (
	"context"
	"sync"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/actors/pml"
)

// An Engine is what the collectives of one process share. Its settings are the
// same in every process of the job, so all ranks select the same algorithm.
type Engine struct {
	Settings
	calls *sync.Pool
}

// Settings are the inputs of selection that hold for the whole job.
type Settings struct {
	Forced   Forced
	Crowded  bool // some ranks have no core to themselves
	Cores    int  // of this process; only for algorithms that stay within it
	Check    bool // compare all arguments before each collective
	Recovery bool // the job outlives its ranks
}

// NewEngine returns the engine for one job.
func NewEngine(settings Settings) *Engine { return &Engine{settings, new(sync.Pool)} }

// A Team is one rank's end of a communicator, with its count of collectives.
type Team struct {
	actors.Comm
	Engine    *Engine
	Hierarchy *Hierarchy // nil if it is flat
}

// Begin starts the team's next collective, which ends with Call.End. The
// context may be nil.
func (t *Team) Begin(ctx context.Context, d *Description) *Call {
	c := t.Reserve(ctx, d, nil)
	c.Enter()
	return c
}

// Reserve is the half of Begin that fixes the order of collectives, and never
// blocks. For one that goes on beside its caller, errand says whether the caller
// has begun to wait for it.
func (t *Team) Reserve(ctx context.Context, d *Description, errand *actors.Errand) *Call {
	c, _ := t.Engine.calls.Get().(*Call)
	if c == nil {
		c = new(Call)
	}
	c.team, c.ctx, c.rank, c.size, c.description, c.errand = t, ctx, t.Rank, t.Size, *d, errand
	c.tag = actors.TagOf(t.Sequence.Add(1))
	c.signature = d.signature()
	return c
}

// Enter is the other half, on any goroutine.
func (c *Call) Enter() {
	if c.ctx != nil || c.team.Engine.Check || c.team.Engine.Recovery {
		c.vet()
	}
}

func (c *Call) vet() {
	if c.ctx != nil && c.ctx.Err() != nil {
		c.interrupt()
	} else if err := c.team.Actor.Failures().Stop(c.team.ID, c.team.Members, c.tag); err != nil {
		c.fail(err)
	}
	if c.team.Engine.Check {
		// The pattern of these messages depends on no argument, so they meet whatever differs.
		barrierTree(c)
	}
}

// Identity returns what tells the call from all others on its communicator.
func (c *Call) Identity() pml.Collective {
	return pml.Collective{Sequence: c.tag, Digest: c.signature}
}

// Purpose implements pml.Owner.
func (c *Call) Purpose() pml.Purpose {
	return pml.Purpose{
		Call: c.description.Name.String(), Comm: c.team.ID, Members: c.team.Members, Context: c.ctx,
		Collective: c.Identity(), Background: c.errand != nil,
	}
}

func (c *Call) context() pml.Context { return c.team.ID.Collective() }
