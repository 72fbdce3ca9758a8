package rdma

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/mpigo/mpigo/internal/memory"
	"github.com/mpigo/mpigo/transports"
)

// A wire is a provider in memory that takes every liberty of the contract. Its links are busy at
// random and lose greetings, and requests complete in any order, or never once their link is broken.
type wire struct {
	mu      sync.Mutex
	ports   []*testPort
	keys    uint64
	regions map[uint64]testRegion
	scarce  bool // some segments cannot be registered
}

func (*wire) Name() string { return "wire" }

func (w *wire) Open(config transports.Config) ([]transports.Module, error) {
	w.mu.Lock()
	p := &testPort{wire: w, index: len(w.ports), links: make(map[int]*testLink), event: make(chan struct{}, 1), closed: make(chan struct{})}
	w.ports = append(w.ports, p)
	w.mu.Unlock()
	return Open(w.Name(), config, []*testPort{p})
}

type testPort struct {
	*wire
	index         int
	event, closed chan struct{}

	links    map[int]*testLink
	receives []Request
	arrivals []arrival
	done     []Completion
	requests []Completion // whose completions are to be drawn
	frozen   bool         // it takes no message, so their sends do not complete
	linkErr  error        // what NewLink fails with
}

type arrival struct {
	from    *testLink
	data    []byte
	request *Completion // of the sender, unless it is done
}

func (*testPort) String() string { return "port" }

func (p *testPort) Open(s Setup) (Description, error) {
	return Description{
		Network: "the wire", Address: []byte(strconv.Itoa(p.index)), SharedQueue: true, Receives: s.Receives,
		Prefix: MaxPrefix, MaxRDMA: 300 << 10, Pins: true,
	}, nil
}

type testRegion struct {
	*wire
	key   uint64
	bytes []byte
	use   Use
}

func (w *wire) Register(b []byte, use Use) (Region, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.regions == nil {
		w.regions = make(map[uint64]testRegion)
	}
	if w.scarce && use != Buffers && use != Window && rand.N(4) == 0 {
		return Region{}, os.ErrPermission
	}
	w.keys++
	w.regions[w.keys] = testRegion{w, w.keys, b, use}
	return Region{Key: w.keys, Remote: Remote{Key: w.keys}, Closer: w.regions[w.keys]}, nil
}

func (r testRegion) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.regions, r.key)
	return nil
}

// registered returns how many bytes are, for any of those uses.
func (w *wire) registered(uses ...Use) (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range w.regions {
		if slices.Contains(uses, r.use) {
			n += len(r.bytes)
		}
	}
	return n
}

func (p *testPort) signal() {
	select {
	case p.event <- struct{}{}:
	default:
	}
}

func (p *testPort) Receive(id int, into Span) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.receives = append(p.receives, Request{ID: id, Local: into})
	p.match()
	return nil
}

func (p *testPort) match() {
	for ; !p.frozen && len(p.receives) > 0 && len(p.arrivals) > 0; p.receives, p.arrivals = p.receives[1:], p.arrivals[1:] {
		a := p.arrivals[0]
		c := Completion{ID: p.receives[0].ID, Size: copy(p.receives[0].Local.Bytes, a.data)}
		if l := p.links[a.from.index]; l != nil && !l.broken {
			c.From = l.peer
		}
		p.done = append(p.done, c)
		p.signal()
		if a.request != nil {
			a.from.finish(*a.request)
		}
	}
}

func (p *testPort) Poll(batch []Completion) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	rand.Shuffle(len(p.requests), func(i, j int) { p.requests[i], p.requests[j] = p.requests[j], p.requests[i] })
	p.done, p.requests = append(p.done, p.requests...), p.requests[:0]
	n := copy(batch, p.done)
	p.done = p.done[n:]
	return n, nil
}

func (*testPort) Arm() error   { return nil }
func (*testPort) Wake()        {}
func (p *testPort) Interrupt() { close(p.closed) }
func (*testPort) Close() error { return nil }

func (p *testPort) Await() error {
	select {
	case <-p.event:
		return nil
	case <-p.closed:
		return os.ErrClosed
	}
}

type testLink struct {
	*testPort
	peer      *Peer
	to        *testPort
	broken    bool
	greetings int // calls of Greet
}

func (p *testPort) NewLink(peer *Peer) (Link, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.linkErr != nil {
		return nil, p.linkErr
	}
	index, err := strconv.Atoi(string(peer.Address))
	p.links[index] = &testLink{testPort: p, peer: peer, to: p.ports[index]}
	return p.links[index], err
}

func (*testLink) Details() uint64      { return 0 }
func (*testLink) Connect(uint64) error { return nil }

func (l *testLink) Break() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.broken = true
}

func (l *testLink) finish(c Completion) {
	if !l.broken {
		l.requests = append(l.requests, c)
		l.signal()
	}
}

func (l *testLink) Greet(id int, greeting Span) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	// The wait for a repeat doubles, so faults without end would now and then outlast any timeout.
	l.greetings++
	reliable := l.greetings > 4
	if !reliable && rand.N(3) == 0 {
		return ErrBusy
	}
	l.finish(Completion{ID: id})
	if reliable || stage(greeting.Bytes[MaxPrefix+5]) == leaving || rand.N(3) > 0 {
		l.to.arrivals = append(l.to.arrivals, arrival{l, slices.Clone(greeting.Bytes), nil})
		l.to.match()
	}
	return nil
}

func (l *testLink) Post(r *Request) (done bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c, local := Completion{ID: r.ID}, r.Local.Bytes
	switch remote := l.regions[r.Remote.Key]; {
	case rand.N(16) == 0:
		return false, ErrBusy
	case !memory.Overlap(local, l.regions[r.Local.Key].bytes):
		return false, errors.New("the local key is bad")
	case r.Op == Send:
		a := arrival{l, slices.Clone(local), nil}
		if done = len(local) < 64; !done {
			a.request = &c
		}
		l.to.arrivals = append(l.to.arrivals, a)
		l.to.match()
		return done, nil
	case r.Remote.Address+uint64(len(local)) > uint64(len(remote.bytes)):
		c.Err = errors.New("the remote key is bad")
	case r.Op == Write:
		copy(remote.bytes[r.Remote.Address:], local)
	default:
		copy(local, remote.bytes[r.Remote.Address:])
	}
	l.finish(c)
	return false, nil
}
