package launch

import (
	"os"
	"runtime"
	"syscall"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/queue"
)

// A node runs the processes of one host. One goroutine owns its state and that
// of its children. It never waits for any of them, nor for their output to be
// taken; the goroutines that do wait post what they learn.
type node struct {
	secret  string
	recipes []recipe
	report  func(event any) // never blocks
	pipes   pipes
	tasks   *queue.Queue[func()]
	closed  bool

	setting  startOrder
	listener *oob.Listener // nil before the startOrder
	children map[int]*child
	ending   *endOrder
}

// startNode starts a node, which first reports its inventory. Write may block, and
// must not keep the text.
func startNode(secret string, recipes []recipe, withTopology bool, report func(event any), write func(output)) *node {
	n := &node{secret: secret, recipes: recipes, report: report, tasks: queue.New[func()](), children: make(map[int]*child)}
	n.pipes.print = write
	go func() {
		// The signal on a parent's death follows the thread that started the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		report(takeInventory(recipes, withTopology))
		for !n.closed {
			<-n.tasks.Ready()
			n.tasks.Take()()
		}
	}()
	return n
}

// order never waits, and any goroutine may call it.
func (n *node) order(order any) { n.tasks.Put(func() { n.obey(order) }) }

func (n *node) obey(order any) {
	switch order := order.(type) {
	case startOrder:
		n.startAll(order)
	case inputOrder:
		go func() { n.report(consumedEvent{n.pipes.feed(order.Text)}) }()
	case publishOrder:
		oob.Publish(order.Cards, n.links())
	case endOrder:
		n.end(order)
	case nextJobOrder:
		n.startNext(order)
	case signalOrder:
		n.pass(signalNamed(order.Name))
	case terminateOrder:
		for _, c := range n.children {
			if c.alive() && c.link == nil {
				c.signal(syscall.SIGTERM)
			}
		}
	case killOrder:
		n.kill()
	case evictOrder:
		n.evict(n.children[order.Process])
	case outliveOrder:
		for _, link := range n.links() {
			link.Outlive()
		}
	case markFailedOrder:
		n.markFailed(order)
	case debuggerOrder:
		n.passDebuggerOrder(order)
	case dumpOrder:
		c := n.children[order.Process]
		asked := c.connected && c.link.RequestDump()
		if !asked {
			n.report(reportEvent{c.Index, oob.Description("")})
		}
	case drainOrder:
		n.drain()
	}
}

// startAll tries no further process after one that cannot be started.
func (n *node) startAll(order startOrder) {
	defer n.report(startedEvent{})
	n.setting = order
	n.setting.Welcome.Hostname, _ = os.Hostname() // without one, the name in the list of hosts serves
	oob.DropBackups()
	var err error
	n.listener, err = oob.Listen(n.secret)
	if err == nil {
		go n.serve()
	}
	places := order.places()
	for i, p := range order.Placements {
		if err == nil {
			err = n.start(&child{placement: p}, places[i])
		}
		if err != nil {
			n.report(unstartedEvent{p.Index, fault.Advise(err).Error()})
		}
	}
	n.pipes.relay(order.OutputTimeout)
}

func (n *node) start(c *child, place oob.Place) error {
	files, err := n.pipes.open(c.placement, &n.setting)
	if err != nil {
		return err
	}
	defer files.close()
	// A process can use a terminal only from within the launcher's process group.
	usesTerminal := n.setting.Direct && hasTerminal() || files.in == os.Stdin && isTerminal(os.Stdin)
	c.grouped = !usesTerminal
	r := n.recipes[c.Program]
	if err := c.start(r, c.environ(r, place, n.listener.Ticket(c.Index)), files); err != nil {
		return err
	}
	n.children[c.Index] = c
	n.setWatch(c, n.setting.PeerTimeout)
	go func() {
		exit := c.wait()
		n.tasks.Put(func() {
			c.exited = true
			n.report(exitedEvent{c.Index, exit})
		})
	}()
	return nil
}

func (n *node) pass(sig os.Signal) {
	for _, c := range n.children {
		if c.alive() && (c.grouped || !sentByTerminal(sig)) {
			c.signal(sig)
		}
	}
	if suspends(sig) {
		n.report(suspendedEvent{})
	}
}

func (n *node) kill() {
	for _, c := range n.children {
		if !c.alive() {
			continue
		}
		c.signal(os.Kill)
		if c.exited {
			// What has joined is beyond the reach of signals, but exits upon this.
			n.disconnect(c, nil)
		}
	}
}

// close ends the node. If the job has failed, it kills the children and what they have left running.
func (n *node) close(failed bool) {
	closed := make(chan struct{})
	n.tasks.Put(func() {
		defer close(closed)
		n.closed = true
		if n.listener != nil {
			n.listener.Close()
		}
		n.kill()
		for _, c := range n.children {
			c.tether.release(failed)
			if failed && !c.grouped {
				c.signal(os.Kill)
			}
		}
	})
	<-closed
}
