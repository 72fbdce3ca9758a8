package actors

import (
	"cmp"

	"github.com/mpigo/mpigo/actors/internal/mailbox"
	"github.com/mpigo/mpigo/actors/internal/progress"
	"github.com/mpigo/mpigo/actors/osc"
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/modex"
	"github.com/mpigo/mpigo/internal/typemap"
)

// A Router takes a process's messages to the ranks of the world: to the mailbox of one in this
// process, which is the route of the transport self, or else to the link to its process.
type Router struct {
	// OneSided has the windows of the process, and its links for them.
	OneSided *osc.Engine

	mailboxes  []*mailbox.Mailbox // by rank; nil for those of other processes
	firstRank  int                // of this process
	owners     []int32            // the process of each rank
	links      []*pml.Link        // by process; nil for this one
	inboxes    []inbox
	own        ownInbox
	network    *progress.Network
	eagerLimit int
	linkLimit  int
	counter    func(rt *Router, dest, bytes int) // or nil
	shared     mailbox.Shared

	// In a simulation, each rank has a router of its own, which knows no mailbox. It has only these and counter.
	simulation *Simulation
	rank       int
}

func newRouter(j *Job, config *Config) *Router {
	rt := &Router{
		mailboxes: make([]*mailbox.Mailbox, config.Size), links: make([]*pml.Link, config.Processes), inboxes: make([]inbox, config.Processes),
		eagerLimit: cmp.Or(config.EagerLimit, -1), linkLimit: cmp.Or(config.LinkEagerLimit, -1), own: ownInbox{j}, firstRank: config.Ranks[0],
	}
	if traffic := config.Traffic; traffic != nil {
		rt.counter = func(rt *Router, dest, bytes int) { traffic[rt.owners[dest]].Add(int64(bytes)) }
	}
	// Every process, this one included, gets an equal share of the memory for unexpected messages.
	share := config.UnexpectedLimit / int64(config.Processes)
	rt.shared.Pool = pml.NewPool(share, config.EagerLimit, func(process int) *pml.Link { return rt.links[process] })
	rt.shared.FIFOShare = config.fifoShare()
	for process := range rt.links {
		if process != config.Process {
			rt.links[process] = pml.NewLink(process, linkHost{j}, share)
		}
	}
	rt.OneSided = osc.NewEngine(linkHost{j}, config.Process, rt.links, share)
	for process, link := range rt.links {
		rt.inboxes[process] = inbox{link, rt.OneSided.Link(process), linkHost{j}}
	}
	return rt
}

// connect gives the links the routes that add_procs has chosen.
func (rt *Router) connect(d *modex.Directory, routes *pml.Routes) {
	rt.owners = d.Owners
	rt.OneSided.Connect(d.Owners)
	for process, link := range rt.links {
		if link != nil {
			link.Connect(*routes.To(process), rt.linkLimit, d.Name(process))
		}
	}
	for _, module := range routes.InUse() {
		rt.network.Add(module.Module)
	}
}

// link returns the link for an addressed message to a rank whose mailbox the router lacks.
func (rt *Router) link(e *pml.Envelope) *pml.Link {
	if rt.simulation != nil {
		return rt.simulation.connection(rt.rank, e.Dest(), e.Context()).near.Link
	}
	return rt.linkTo(e.Dest())
}

// linkTo returns the link to the process of a rank that is not in this one.
func (rt *Router) linkTo(rank int) *pml.Link { return rt.links[rt.owners[rank]] }

// maxUnpolled is the largest non-blocking send to another process after which the sender does not poll.
const maxUnpolled = 8 << 10

// SendEager sends an addressed message if that needs no rendezvous, and reports whether it has.
// If more sends may follow at once, the message may be held for coalescing until a wait, a test or
// a timer. Unless more is set, the caller may hold its own rank's token.
func (rt *Router) SendEager(e *pml.Envelope, data typemap.Buffer, more bool) (sent bool, err error) {
	dest, size := e.Dest(), data.Size()
	rt.count(dest, size)
	box := rt.mailboxes[dest]
	switch {
	case box == nil && rt.simulation != nil:
		if !rt.simulation.Buffers() {
			return false, nil
		}
		return rt.link(e).SendEager(e, data, false)
	case box == nil:
		sent, err = rt.linkTo(dest).SendEager(e, data, more)
		if sent && more && size > maxUnpolled {
			rt.network.Poll() // or a peer that sends as much would fill its side of the link
		}
		return sent, err
	case size > rt.eagerLimit || !rt.shared.Pool.Admits(size):
		return false, nil
	case data.Map != nil:
		box.DeliverPacked(e, data)
	default:
		box.Deliver(e, data.Bytes)
	}
	return true, nil
}

// sendRTS starts a rendezvous: only the envelope travels now.
func (rt *Router) sendRTS(send *pml.Request) {
	dest := send.Envelope.Dest()
	if send.Mode == pml.Ssend { // SendEager has counted any other
		rt.count(dest, send.Room())
	}
	if box := rt.mailboxes[dest]; box != nil {
		box.DeliverRTS(send)
	} else {
		rt.link(&send.Envelope).SendRTS(send)
	}
}

// CountCopy enters in the statistics bytes that pass to or from a rank of the world without a message.
func (rt *Router) CountCopy(peer, bytes int) { rt.count(peer, bytes) }

func (rt *Router) count(dest, bytes int) {
	if rt.counter != nil {
		rt.counter(rt, dest, bytes)
	}
}

// revoke has a rank of the world revoke a communicator.
func (rt *Router) revoke(rank int, message revokeComm) {
	if box := rt.mailboxes[rank]; box != nil {
		box.PostUserMessage(message)
	} else {
		rt.linkTo(rank).SendRevoke(rank, message.id, message.cause)
	}
}
