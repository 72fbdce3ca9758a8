package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/mpigo/mpigo/actors/pml"
)

// A Directory says where every rank of the job is and how to reach it. The
// ranks of a process share one, which never changes.
type Directory struct {
	Owners []int32 // the process of each rank of the world
	Routes *pml.Routes
}

// Route returns the route to a rank of the world.
func (d *Directory) Route(rank int) *pml.Route { return d.Routes.To(int(d.Owners[rank])) }

// The messages of the wire-up, in the order in which they are sent.
type (
	// introduce, from the job, has a rank send its card to the leader.
	introduce struct{ leader *actor.PID }
	// card is a rank's part of its process's card.
	card struct{ rank int }
	// announce gives the leader the directory, to pass on to the ranks.
	announce struct{ directory *Directory }
	// start, from the leader, tells a rank that it can reach every other.
	start struct{}
)

// A gathering is the leader's collection of cards.
type gathering struct {
	ranks    []int
	complete chan<- []int
}

func (r *Rank) wireUp(ctx actor.Context, message any) {
	switch m := message.(type) {
	case introduce:
		ctx.Send(m.leader, card{r.World()})
	case card:
		if r.cards.ranks = append(r.cards.ranks, m.rank); len(r.cards.ranks) == len(r.job.local) {
			r.cards.complete <- r.cards.ranks
			r.cards = nil
		}
	case announce:
		r.job.directory = *m.directory
		for _, rank := range r.job.local {
			ctx.Send(rank.pid, start{})
		}
	case start:
		go r.run()
	}
}
