package actors

import (
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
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

// connections holds all of a job.
type connections struct {
	credit int64 // of each

	mu     sync.Mutex
	byKey  map[connectionKey]*connection
	all    []*connection              // by the number that their links have for a process
	latest atomic.Pointer[connection] // to have delivered a message, which may have left it idle and in the cache
	next   int                        // to be looked at for reuse
}

// A job makes minConnections before it reuses any. Then it looks at reuseTries for each that it needs.
const (
	minConnections = 1024
	reuseTries     = 2
)

// farLink returns the link that has received the eager messages of a connection.
func (cs *connections) farLink(number int) *pml.Link {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.all[number].far.Link
}

// connection returns the one between two ranks of the world.
func (s *Simulation) connection(source, dest int, context pml.Context) *connection {
	key, cs := connectionKey{int32(source), int32(dest), context}, &s.connections
	if !s.Searches() && context != oneSided {
		key.context = pml.World
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := cs.byKey[key]
	if c != nil {
		return c
	}
	if c = cs.takeIdle(); c == nil {
		c = new(connection)
		c.near.init(s, c, len(cs.all), &c.far)
		c.far.init(s, c, len(cs.all), &c.near)
		cs.all = append(cs.all, c)
	}
	c.key, cs.byKey[key] = key, c
	c.near.connect(s, source, dest)
	c.far.connect(s, dest, source)
	return c
}

// takeIdle returns a connection that its ranks no longer need, or nil. Windows keep theirs.
func (cs *connections) takeIdle() *connection {
	if len(cs.all) < minConnections {
		return nil
	}
	c := cs.latest.Swap(nil)
	for tries := 0; c == nil || !c.isIdle(); tries++ {
		if tries == reuseTries {
			return nil
		}
		cs.next = (cs.next + 1) % len(cs.all)
		c = cs.all[cs.next]
	}
	delete(cs.byKey, c.key)
	return c
}

func (c *connection) isIdle() bool {
	return c.key.context != oneSided && pml.IsIdle(&c.near.link, &c.far.link) && c.far.channel.IsIdle()
}

// openOneSided returns the origin's link.
func (c *connection) openOneSided(s *Simulation) *osc.Link {
	for _, end := range [...]*linkEnd{&c.near, &c.far} {
		if end.oneSided == nil {
			end.oneSided = s.job.Router.OneSided.NewLink(end.Link, s.connections.credit)
		}
	}
	return c.near.oneSided
}

func (e *linkEnd) init(s *Simulation, c *connection, number int, other *linkEnd) {
	e.host, e.connection = linkHost{s.job}, c
	e.Link, e.route = &e.link, -1
	e.link.Init(number, simulatedHost{e.host}, s.connections.credit)
	e.channel.Init(s.Scheduler, other, e == &c.near)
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

// IsContested implements simulation.Inbox.
func (e *linkEnd) IsContested(h transports.Header) bool {
	envelope := (*pml.Envelope)(&h)
	if envelope.Kind() > pml.RTS || envelope.Context().IsCollective() {
		return false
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
