package launch

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/pace"
)

// A wrapper may run several programs one after another, which then form a sequence of jobs. A node
// leaves each later program waiting for its welcome. Once one waits for every process, and the last
// job has succeeded, the supervisor starts over with a new job.

const (
	// overlapLimit is how long the next program of a process waits for the last to be gone. If that
	// runs longer, it may well be waiting for the next, as in a pipeline.
	overlapLimit = 5 * time.Second
	// runAlone is the remedy where a wrapper's program was not meant to join any job.
	runAlone = "; start a program that is to run alone with env -u " + oob.TicketVariable
)

func (c *child) occupied() error {
	return fmt.Errorf("another program has joined as %s, and still runs%s", c.name(), runAlone)
}

// queue takes the connection of the next program of c.
func (n *node) queue(c *child, link *oob.Link) {
	c.next = link
	if c.connected {
		time.AfterFunc(pace.Grace.Of(overlapLimit), func() { n.tasks.Put(func() { c.refuseOverlap(link) }) })
	}
	n.advance(c)
}

// refuseOverlap refuses a program that still waits for the last one of c.
func (c *child) refuseOverlap(link *oob.Link) {
	if c.next == link && c.connected {
		c.next = nil
		refuse(link, c.occupied())
	}
}

// advance is called whenever the next program of c may have become free to go on.
func (n *node) advance(c *child) {
	switch {
	case c.next == nil || c.connected:
	case n.ending != nil && n.ending.Failure != nil:
		n.admitNext(c) // to hear of that
	default:
		n.report(waitingEvent{c.Index})
	}
}

func (n *node) admitNext(c *child) {
	link := c.next
	c.link, c.next = nil, nil
	c.watch.beating, c.watch.detector.CPU.PID, c.watch.debuggee.pid = false, 0, 0
	n.admit(c, link)
}

func (n *node) startNext(order nextJobOrder) {
	n.setting.Welcome.Job, n.ending = order.Job, nil
	for _, c := range n.children {
		n.admitNext(c)
		n.setWatch(c, n.setting.PeerTimeout)
	}
}

// await takes note that the next program of p is ready to join.
func (s *supervisor) await(p *process) {
	if !p.waiting {
		p.waiting = true
		s.waiting++
	}
	s.judgeSequence()
}

// judgeSequence starts the next job if all processes wait for it, and fails if one never will.
func (s *supervisor) judgeSequence() {
	if s.waiting == 0 || !s.ended || s.failed {
		return
	}
	if p := s.departed; p != nil {
		what := p.exit.How + " before it joined the next job, which " + s.firstThatWaits(true).name() + " had begun"
		s.fail(p.lost(max(p.exit.Status, StatusFailed), what+runAlone))
		return
	}
	if s.waiting < len(s.processes) {
		return
	}
	s.sayPrediction()
	s.progress = progress{}
	for _, p := range s.processes {
		p.membership = membership{}
	}
	s.orderAll(nextJobOrder{rand.Text()})
}

// firstThatWaits returns the first process that waits for the next job, or that does not. There must be one.
func (s *supervisor) firstThatWaits(waiting bool) *process {
	return s.processes[slices.IndexFunc(s.processes, func(p *process) bool { return p.waiting == waiting })]
}

// describeSequence says what keeps the next job from starting, or returns "" if none waits for it.
func (s *supervisor) describeSequence() string {
	if s.waiting == 0 || !s.ended || s.failed {
		return ""
	}
	p := s.firstThatWaits(false)
	return fmt.Sprintf("%d of %d processes wait for the next job, which %s, on %s, has yet to join", s.waiting, len(s.processes), p.name(), p.host.Name)
}
