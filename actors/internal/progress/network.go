package progress

import (
	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports"
)

// maxPollCost caps how many polls of a mailbox one poll of a transport counts
// for. Below that, its latency in microseconds stands for its cost.
const maxPollCost = 64

// A Network is the transport modules in use, as waiting ranks drive them.
type Network struct {
	all        []transports.Poller
	direct     []extension.DirectPoller // those of all that a rank polls with its token
	indirect   []transports.Poller      // the others
	coalescing []extension.CoalescingModule
	cost       int // of polling them and a mailbox, in polls of the mailbox
}

// Add enters a module, before any rank runs.
func (n *Network) Add(module transports.Module) {
	if m, can := module.(extension.CoalescingModule); can {
		n.coalescing = append(n.coalescing, m)
	}
	poller, can := module.(transports.Poller)
	if !can {
		return
	}
	n.all = append(n.all, poller)
	n.cost += min(module.Info().Latency, maxPollCost)
	if direct, can := module.(extension.DirectPoller); can {
		n.direct = append(n.direct, direct)
	} else {
		n.indirect = append(n.indirect, poller)
	}
}

// Poll drives every module once. The caller holds no token.
func (n *Network) Poll() { pollEach(n.all) }

// Assist is Poll for a caller that will not poll again soon.
func (n *Network) Assist() {
	for _, p := range n.all {
		if a, can := p.(extension.AssistedPoller); can {
			a.Assist()
		} else {
			p.Poll()
		}
	}
}

func pollEach(pollers []transports.Poller) (busy bool) {
	for _, p := range pollers {
		busy = p.Poll() || busy
	}
	return busy
}

// Flush sends the frames that are held for coalescing.
func (n *Network) Flush() {
	for _, m := range n.coalescing {
		m.Flush()
	}
}

// Watch has the modules make progress without delay although nobody polls, until Unwatch.
func (n *Network) Watch() {
	for _, p := range n.all {
		p.Watch()
	}
}

// Unwatch ends one Watch.
func (n *Network) Unwatch() {
	for _, p := range n.all {
		p.Unwatch()
	}
}

// WatchUnpolled has the modules make progress by themselves until stop, if no rank polls them.
func (s *Scheduler) WatchUnpolled() (stop func()) {
	if s.policy.Placement != Oversubscribed {
		return func() {}
	}
	s.Network.Watch()
	return s.Network.Unwatch
}

// watch has posters and transports deliver to the rank although it does not poll, until unwatch.
func (r *Rank) watch() {
	r.box.Watch()
	if r.policy.Placement != Oversubscribed {
		r.Network.Watch()
	}
}

func (r *Rank) unwatch() {
	r.box.Unwatch()
	if r.policy.Placement != Oversubscribed {
		r.Network.Unwatch()
	}
}
