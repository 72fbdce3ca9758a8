package runtime

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/trace"
)

// These count from a failure. The launchers kill what is left of a job after 5 s.
const (
	stragglers = 250 * time.Millisecond  // for the ranks to leave their calls
	gathering  = 1500 * time.Millisecond // for the processes to hand in their records
	// TraceGrace is how long the first process has to write those.
	TraceGrace = 4500 * time.Millisecond
)

// Log returns a new log for the rank, or nil if the job keeps none.
func (c *Comm) Log() *trace.Rank {
	if r := c.group.process.recorder; r != nil {
		return r.Begin(c.Actor.World())
	}
	return nil
}

// tryTrace finds out, before the other processes go on, whether the file can be written.
func (p *process) tryTrace() error {
	if p.Params.Trace == "" || p.identity.Process > 0 {
		return nil
	}
	if err := p.writeTrace(nil); err != nil {
		return fmt.Errorf("%w: %w", fault.ErrArg, err)
	}
	return nil
}

func (p *process) prepareTrace() {
	events, hosts := 0, []int(nil)
	if p.Params.Trace != "" {
		if events = trace.MaxEvents / p.identity.Processes; !p.identity.OneMachine {
			hosts = p.directory.hosts
		}
	}
	p.recorder = trace.NewRecorder(events)
	p.courier = trace.NewCollector(p.job, p.recorder, p.identity.Process, hosts)
}

// trace writes the job's trace and statistics, once ran is closed or soon after
// the job has failed.
func (p *process) trace(ran <-chan struct{}) {
	p.courier.Synchronize(p.bereft)
	select {
	case <-ran:
	case <-p.job.Context().Done():
		select {
		case <-ran:
		case <-time.After(stragglers):
		}
	}
	complete, cancel := p.afterFailure(gathering)
	defer cancel()
	parts := p.courier.Gather(complete, p.directory.name(p.identity.Process), p.bytesSent())
	var err error
	if parts != nil && p.Params.Trace != "" {
		err = p.writeTrace(parts)
	}
	if parts != nil && p.Params.Stats {
		err = cmp.Or(err, trace.WriteStats(cmp.Or(p.Stdout, io.Writer(os.Stderr)), parts))
	}
	if err != nil {
		p.job.Fail(err)
	}
	written, cancel := p.afterFailure(TraceGrace - 2*stragglers)
	defer cancel()
	p.courier.Leave(written)
}

// afterFailure returns a context that ends when some time has passed since the job
// has failed or lost a process, or since now if that was earlier.
func (p *process) afterFailure(patience time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(p.bereft, func() { time.AfterFunc(patience, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

func (p *process) writeTrace(parts []trace.Part) error {
	file, err := os.Create(p.Params.Trace)
	if err == nil {
		err = cmp.Or(trace.WriteChrome(file, parts), file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	return nil
}

func (p *process) bytesSent() map[string]int64 {
	bytes := make(map[string]int64)
	for peer := range p.traffic {
		bytes[p.routes.To(peer).First[0].Module.Transport] += p.traffic[peer].Load()
	}
	return bytes
}
