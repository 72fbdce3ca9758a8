package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports"
)

// A process implements Task.
type process struct {
	Config
	ownLog   bool // no launcher collects what the tasks print
	roster   roster
	identity bootstrap.Identity
	modules  []transports.Module

	decided   event // the verdict is known
	parted    event // and each neighbour has it, or is lost
	over      event // and the task is done with the launcher
	finishing event // Finish has been called

	saidShortage atomic.Bool // the task has printed that it has no descriptor for a link

	mu       sync.Mutex
	tree     *tree
	abort    func(error)
	cause    error // the job's, once it has been printed
	silence  error // the loss of a task that may still run
	doubting bool  // Fail is holding a loss back
}

// An event is closed when it has happened.
type event chan struct{}

// fire must not be called concurrently.
func (e event) fire() {
	select {
	case <-e:
	default:
		close(e)
	}
}

func newProcess(config Config) *process {
	return &process{
		Config:  config,
		decided: make(event), parted: make(event), over: make(event), finishing: make(event),
	}
}

// update runs change under the lock, and wakes whoever waits for its outcome.
func (p *process) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	if p.tree.verdict != nil {
		p.decided.fire()
		if len(p.tree.linked) == 0 {
			p.parted.fire()
		}
	}
}

func (p *process) Identity() bootstrap.Identity { return p.identity }

func (*process) Stdout(int) io.Writer { return nil }

func (p *process) Notify(abort func(error)) {
	p.mu.Lock()
	p.abort = abort
	cause := p.cause
	p.mu.Unlock()
	if cause != nil {
		abort(cause)
	}
}

func (p *process) Exchange(ctx context.Context, card []byte) ([][]byte, error) {
	if len(card) > maxBody {
		return nil, fmt.Errorf("this process's card has %d bytes, and the limit is %d", len(card), maxBody)
	}
	var round *bootstrap.Round
	p.update(func() {
		round = p.tree.cards.Next(p.Task)
		p.tree.receive(p.Task, message{kind: published, task: p.Task, card: card})
	})
	select {
	case <-round.Complete:
		return round.Cards, nil
	case <-p.over:
		return nil, p.cause
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// maxDoubt is how long the loss of a peer waits for that peer's own cause, of
// which it is often only a sign.
const maxDoubt = 500 * time.Millisecond

func (p *process) Fail(cause error) {
	lost, isLoss := cause.(*fault.Lost) //nolint:errorlint // unwrapping would drop the text around it
	if !isLoss {
		p.fail(cause)
		return
	}
	// Until wire-up ends, the ranks' transports know a task only by its number.
	cause = p.lost(lost.Process, cmp.Or(errors.Unwrap(lost.Err), lost.Err))
	p.update(func() { p.doubting = true })
	time.AfterFunc(min(p.Timeout/liveness.Ticks, maxDoubt), func() { p.fail(cause) })
}

func (p *process) fail(cause error) {
	p.update(func() { p.tree.receive(p.Task, message{kind: failed, task: p.Task, cause: cause}) })
}

func (p *process) Finish() error {
	p.update(func() {
		p.finishing.fire()
		if p.tree.failure == nil && !p.doubting {
			p.tree.receive(p.Task, message{kind: finished})
		}
	})
	return p.Wait()
}

func (p *process) Wait() error {
	<-p.over
	return p.cause
}
