package actors

import (
	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/internal/simulation"
	"github.com/mpigo/mpigo/transports"
)

// A connection is the two ends of the link by which one simulated rank sends to another. The source's is
// near, and only answers come from the far one. Once it is idle, it may pass to another pair of ranks. So
// memory grows with the messages under way, and not with the pairs that have ever met.
type connection struct {
	key       connectionKey
	near, far linkEnd
}

type connectionKey struct {
	source, dest int32
	context      pml.Context // in a search, where one context's messages may overtake another's; or oneSided
}

// oneSided is no context of any communicator.
var oneSided = pml.World.Collective().Creation()

// A linkEnd is a link with its inbox, and the channel to the other end.
type linkEnd struct {
	channel    simulation.Channel
	route      int // the index of the one that rails has
	connection *connection
	inbox
	link  pml.Link
	rails [1]pml.Rail
}

// connection returns the one between two ranks of the world.
func (s *Simulation) connection(source, dest int, context pml.Context) *connection {
	key, cs := connectionKey{int32(source), int32(dest), context}, &s.connections
	if !s.Searches() && context != oneSided {
		key.context = pml.World
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := cs.find(key)
	if c != nil {
		return c
	}
	if c = cs.takeIdle(); c == nil {
		c = new(connection)
		c.near.init(s, c, len(cs.all), &c.far)
		c.far.init(s, c, len(cs.all), &c.near)
		cs.all = append(cs.all, c)
	}
	c.key = key
	cs.enter(c)
	c.near.connect(s, source, dest)
	c.far.connect(s, dest, source)
	return c
}

func (c *connection) isIdle() bool {
	return pml.IsIdle(&c.near.link, &c.far.link) && c.far.channel.IsIdle() && (c.key.context != oneSided || c.near.oneSided.IsIdle())
}

// OneSided implements osc.Network. The two one-sided links of a connection stay together when that passes
// to another pair, so their counts and serials simply go on.
func (s *Simulation) OneSided(origin, target int) *osc.Link {
	c := s.connection(origin, target, oneSided)
	for _, end := range [...]*linkEnd{&c.near, &c.far} {
		if end.oneSided == nil {
			end.oneSided = s.job.Router.OneSided.NewLink(end.Link, s.connections.credit)
		}
	}
	return c.near.oneSided
}

// FindOneSided implements osc.Network.
func (s *Simulation) FindOneSided(origin, target int) *osc.Link {
	cs := &s.connections
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c := cs.find(connectionKey{int32(origin), int32(target), oneSided}); c != nil {
		return c.near.oneSided
	}
	return nil
}

func (e *linkEnd) init(s *Simulation, c *connection, number int, other *linkEnd) {
	e.host, e.connection = linkHost{s.job}, c
	e.Link, e.route = &e.link, -1
	e.link.Init(number, simulatedHost{e.host}, s.connections.credit)
	e.channel.Init(s.Scheduler, other, e == &c.near, memory.RegionOf(c))
}

func (e *linkEnd) connect(s *Simulation, own, peer int) {
	e.channel.Connect(own, peer)
	if index := s.routeIndex(own, peer); index != e.route {
		route := s.routes.To(index)
		e.route, e.rails[0] = index, route.First[0]
		e.rails[0].Endpoint = &e.channel
		e.Connect(pml.Route{First: e.rails[:], All: e.rails[:], EagerLimit: route.EagerLimit}, s.eagerLimits[index], "a simulated rank")
	}
}

// Send implements transports.Inbox. It keeps an eager message off the path that tells nobody of its match.
func (e *linkEnd) Send(h transports.Header, payload []byte) error {
	envelope := (*pml.Envelope)(&h)
	if envelope.Kind() != pml.Eager {
		return e.receive(h, payload)
	}
	box := e.host.Router.mailboxes[envelope.Dest()]
	e.Adopt(envelope)
	box.Lock()
	box.AcceptSlowly(envelope, payload)
	box.Unlock()
	e.Arrived(len(payload))
	e.host.Simulation.connections.latest.Store(e.connection)
	return nil
}

// MayBeLate implements simulation.Inbox. Without the parameter check, a program that has no wildcard takes the same time under all seeds.
func (e *linkEnd) MayBeLate(h transports.Header) bool {
	envelope := (*pml.Envelope)(&h)
	if envelope.Kind() > pml.RTS || envelope.Context().IsCollective() {
		return false
	} else if e.host.Simulation.check {
		return true
	}
	box := e.host.Router.mailboxes[envelope.Dest()]
	box.Lock()
	defer box.Unlock()
	return box.Matcher.IsContested(envelope)
}

// A simulatedHost is a linkHost whose links lead to no process.
type simulatedHost struct{ linkHost }

// Lose implements pml.Host. A modelled link breaks only over a frame that makes no sense.
func (h simulatedHost) Lose(loss *fault.Lost) error {
	h.Abort(loss.Err)
	return fault.ErrAborted
}
