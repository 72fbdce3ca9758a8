package transporttest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mpigo/mpigo/transports"
)

// A job is the processes of one case. They are closed when it ends.
type job struct {
	*testing.T
	processes []*process
	changed   chan struct{} // tells await to look again
}

// A process is one opening of the transport, and its sink.
type process struct {
	job     *job
	config  transports.Config
	modules []transports.Module
	reaches []transports.Reach // by module; zero if it declined all
	inboxes []*inbox           // by sender
	closing sync.Once
	closed  atomic.Bool
}

// start opens and wires up n processes, each after adjust has seen its Config.
func start(t *testing.T, transport transports.Transport, n int, adjust ...func(*transports.Config)) *job {
	j := &job{T: t, changed: make(chan struct{}, 1)}
	t.Cleanup(j.close)
	secret, peers := []byte(rand.Text()), make([]transports.Proc, n)
	for i := range n {
		p := &process{job: j}
		for range n {
			p.inboxes = append(p.inboxes, &inbox{process: p, next: make(map[uint64]uint64), placing: make(map[transports.Header][]byte)})
		}
		p.config = transports.Config{
			Process: i, Processes: n, Host: "transporttest", OneMachine: true, Secret: secret, Timeout: usualTimeout, Sink: p,
		}
		for _, f := range adjust {
			f(&p.config)
		}
		var err error
		p.modules, err = transport.Open(p.config)
		if err != nil || len(p.modules) == 0 {
			t.Fatalf("Open returned %d modules and error %v", len(p.modules), err)
		}
		j.processes = append(j.processes, p)
		peers[i] = transports.Proc{Index: i, Host: p.config.Host}
		for _, module := range p.modules {
			peers[i].Cards = append(peers[i].Cards, module.Card())
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var adding sync.WaitGroup
	for _, p := range j.processes {
		adding.Go(func() { p.addProcs(ctx, peers) })
	}
	adding.Wait()
	return j
}

func (p *process) addProcs(ctx context.Context, peers []transports.Proc) {
	p.reaches = make([]transports.Reach, len(p.modules))
	for i, module := range p.modules {
		if reach, err := module.AddProcs(ctx, peers); err != nil {
			p.job.Logf("process %d, module %d: AddProcs: %v", p.config.Process, i, err)
		} else {
			p.reaches[i] = reach
		}
	}
}

func (p *process) From(sender int) transports.Inbox { return p.inboxes[sender] }

// close closes the modules, unless it has already.
func (p *process) close() {
	p.closing.Do(func() {
		for _, module := range p.modules {
			if err := module.Close(); err != nil {
				p.job.Errorf("Close: %v", err)
			}
		}
		p.closed.Store(true)
		for _, in := range p.inboxes {
			in.checkAllPlaced()
		}
	})
}

func (j *job) close() {
	for _, p := range j.processes {
		p.close()
	}
}

func (j *job) signal() {
	select {
	case j.changed <- struct{}{}:
	default:
	}
}

// await returns once holds, which must depend only on what is signalled.
func (j *job) await(what string, holds func() bool) {
	j.Helper()
	for timeout := time.After(patience); !holds(); {
		select {
		case <-j.changed:
		case <-timeout:
			j.Fatalf("waited %v for %s", patience, what)
		}
		if j.Failed() {
			j.FailNow()
		}
	}
}

// path returns the way between two processes through the first module that has one, or nil.
func (j *job) path(from, to int) *path {
	sender, receiver := j.processes[from], j.processes[to]
	for i, reach := range sender.reaches {
		if reach.Reached != nil && reach.Reached.Test(uint(to)) {
			return &path{
				job: j, sender: sender, receiver: receiver,
				module: sender.modules[i], endpoint: reach.Endpoints[to], inbox: receiver.inboxes[from],
			}
		}
	}
	return nil
}

// pair returns the ways there and back between two processes, or else twice the
// one way from a process to itself.
func pair(t *testing.T, transport transports.Transport, adjust ...func(*transports.Config)) (there, back *path) {
	j := start(t, transport, 2, adjust...)
	there, back = j.path(0, 1), j.path(1, 0)
	if there == nil && back == nil {
		there = j.path(0, 0)
		back = there
	}
	if there == nil || back == nil {
		t.Fatalf("two processes do not reach each other: %v", j.reasons())
	}
	return there, back
}

// distantPair is pair for a case that needs two processes.
func distantPair(t *testing.T, transport transports.Transport, adjust ...func(*transports.Config)) (there, back *path) {
	there, back = pair(t, transport, adjust...)
	if there == back {
		t.Skip("the transport reaches only its own process")
	}
	return there, back
}

func (j *job) reasons() error {
	var all []error
	for i, p := range j.processes {
		for _, reach := range p.reaches {
			if err := errors.Join(reach.Declined...); err != nil {
				all = append(all, fmt.Errorf("process %d: %w", i, err))
			}
		}
	}
	return errors.Join(all...)
}
