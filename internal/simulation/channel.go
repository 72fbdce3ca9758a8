package simulation

import (
	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/transports"
)

// An Inbox is where a channel leads.
type Inbox interface {
	transports.Inbox
	// MayBeLate reports whether a search may hold a frame back while the clock moves.
	MayBeLate(h transports.Header) bool
}

// A Channel is the transports.Endpoint from one rank to another. Its frames and its streams take a lane each.
type Channel struct {
	scheduler  *Scheduler
	inbox      Inbox
	originates bool // its frames are the source's own, and not answers
	frames     lane
	streams    *lane // nil until it has had one
}

// Init readies c. The footprint is the memory that the arrival of a frame uses, besides that of its rank.
func (c *Channel) Init(s *Scheduler, inbox Inbox, originates bool, footprint memory.Region) {
	c.scheduler, c.inbox, c.originates = s, inbox, originates
	c.frames.channel, c.frames.footprint = c, footprint
}

// Connect gives c, which has nothing under way, its ranks.
func (c *Channel) Connect(source, dest int) {
	p := &c.scheduler.Platform
	c.frames.path = path{source, dest, p.Host(source) != p.Host(dest), p.LatencyBetween(source, dest)}
	c.frames.thread = thread{}
}

// IsIdle reports whether all that has been given to Send has arrived.
func (c *Channel) IsIdle() bool {
	c.scheduler.mu.Lock()
	defer c.scheduler.mu.Unlock()
	return c.frames.first == nil
}

// Send implements transports.Endpoint.
func (c *Channel) Send(h transports.Header, payload []byte) error {
	s := c.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	f := c.frames.newFrame(&s.network, h, payload)
	if p := s.network.port(c.frames.source); c.originates && p.drained == nil {
		f.counted = true
		p.inFlight++
	}
	c.frames.append(s, f)
	return nil
}

// Stream implements transports.Endpoint. The payload is copied once, when its last byte has left.
func (c *Channel) Stream(h transports.Header, payload []byte, done func(error)) {
	s := c.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	f := &frame{header: h, payload: payload, done: done}
	if s.search == nil {
		if c.streams == nil {
			c.streams = &lane{channel: c}
		}
		c.streams.path = c.frames.path
		c.streams.append(s, f)
		return
	}
	// Streams keep no order, and either end of one may hear first that it is over.
	s.enable(&event{call: func() {
		err := c.place(f)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.enable(&event{call: func() { c.release(f, err) }})
		s.enable(&event{call: func() { c.placed(f) }})
	}})
}

// place copies a stream to where it goes. It is called without mu, as are the next two.
func (c *Channel) place(f *frame) error {
	dst, err := c.inbox.Place(f.header, len(f.payload))
	if err != nil {
		c.inbox.Lost(err)
	}
	f.placed = copy(dst, f.payload)
	return err
}

func (c *Channel) release(f *frame, err error) {
	f.done(err)
	c.scheduler.alertLocking(c.frames.source)
}

func (c *Channel) placed(f *frame) {
	if f.placed > 0 {
		c.inbox.Placed(f.header, f.placed, nil)
	}
	c.scheduler.alertLocking(c.frames.dest)
}

func (s *Scheduler) alertLocking(rank int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alert(rank)
}

// deliver gives the inbox a frame that has arrived. It releases mu meanwhile.
func (c *Channel) deliver(s *Scheduler, f *frame) {
	s.beginEvent()
	if f.done != nil {
		c.placed(f)
		s.endEvent()
		return
	}
	if err := c.inbox.Send(f.header, f.payload); err != nil {
		c.inbox.Lost(err)
	}
	s.endEvent()
	if s.polls.fruitless = 0; c.frames.source != c.frames.dest {
		s.alert(c.frames.dest)
	}
	if f.counted {
		s.network.port(c.frames.source).arrived()
	}
	c.frames.free(&s.network, f)
}
