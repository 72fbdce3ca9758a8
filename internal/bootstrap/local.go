package bootstrap

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// Limits on the size of a job.
const (
	MaxRanks = pml.MaxRanks
	// MaxProcesses holds for one machine.
	MaxProcesses = 1024
)

// Local returns the bootstraps of a job that is wholly in this real process,
// with its ranks dealt in blocks over virtual hosts and processes. Processes
// that would get no rank are left out.
func Local(ranks, hosts, processesPerHost int) ([]Bootstrap, error) {
	switch {
	case ranks < 1 || ranks > MaxRanks:
		return nil, fmt.Errorf("%w: a job has 1 to %d ranks, not %d", fault.ErrArg, MaxRanks, ranks)
	case hosts < 1 || processesPerHost < 1 || hosts > MaxProcesses/processesPerHost:
		return nil, fmt.Errorf("%w: a layout has at least 1 host of at least 1 process, and at most %d processes, not %d of %d",
			fault.ErrArg, MaxProcesses, hosts, processesPerHost)
	}
	machine, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	n := min(ranks, hosts*processesPerHost)
	job := &localJob{exchanges: NewExchanges(n), running: n, over: make(chan struct{})}
	id := Identity{
		Job: rand.Text(), Secret: []byte(rand.Text()), Host: machine, Processes: n, Size: ranks,
		OneMachine: true, EnoughCores: ranks <= Cores(),
	}
	var all []Bootstrap
	for next := 0; id.Process < n; id.Process++ {
		if hosts > 1 {
			id.Host = fmt.Sprintf("%s-%d", machine, id.Process/processesPerHost)
		}
		id.Ranks = make([]int, (ranks+n-1-id.Process)/n)
		for i := range id.Ranks {
			id.Ranks[i] = next
			next++
		}
		all = append(all, &local{job, id})
	}
	return all, nil
}

type localJob struct {
	over chan struct{} // closed when all have finished or one has failed

	mu        sync.Mutex
	exchanges *Exchanges
	running   int
	aborts    []func(error)
	cause     error
}

type local struct {
	*localJob
	identity Identity
}

func (l *local) Identity() Identity { return l.identity }

func (*local) Stdout(int) io.Writer { return nil }

func (l *local) Notify(abort func(error)) {
	l.mu.Lock()
	l.aborts = append(l.aborts, abort)
	cause := l.cause
	l.mu.Unlock()
	if cause != nil {
		abort(cause)
	}
}

func (l *local) Exchange(ctx context.Context, card []byte) ([][]byte, error) {
	l.mu.Lock()
	round := l.exchanges.Add(l.identity.Process, card)
	l.mu.Unlock()
	select {
	case <-round.Complete:
		return round.Cards, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *local) Fail(cause error) {
	var aborts []func(error)
	l.mu.Lock()
	if l.cause == nil && l.running > 0 {
		l.cause, aborts = cause, l.aborts
		close(l.over)
	}
	l.mu.Unlock()
	for _, abort := range aborts {
		abort(cause)
	}
}

func (l *local) Finish() error {
	l.mu.Lock()
	l.running--
	if l.running == 0 && l.cause == nil {
		close(l.over)
	}
	l.mu.Unlock()
	<-l.over
	return l.cause
}
