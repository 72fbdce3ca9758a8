package trace

import (
	"cmp"
	"context"
	"slices"

	"github.com/mpigo/mpigo/internal/control"
)

// A Part is what one process has recorded.
type Part struct {
	Process int
	Name    string // of the process, for people
	WireUp  []Call // its steps
	Logs    []Log
	Bytes   map[string]int64 // sent, by transport
}

// A Collector gathers the parts of a job on its first live process and converts their times to
// that process's clock.
type Collector struct {
	control  *control.Router
	recorder *Recorder
	process  int
	// hosts maps each process to the first process on its host. It is nil if all share a clock.
	hosts  []int
	clocks map[int]clock // by host
	parts  *control.Queue[Part]
	pings  *control.Channel[bool]
	pongs  *control.Queue[Time]
}

// NewCollector returns the collector of a process.
func NewCollector(router *control.Router, recorder *Recorder, process int, hosts []int) *Collector {
	c := &Collector{
		control: router, recorder: recorder, process: process, hosts: hosts, clocks: make(map[int]clock),
		parts: control.NewQueue[Part](router, control.Trace), pongs: control.NewQueue[Time](router, control.Pong),
	}
	c.pings = control.NewChannel(router, control.Ping, func(from int, _ bool) { c.pongs.Send(recorder.Now(), from) })
	return c
}

// Synchronize reads the other hosts' clocks, if this is the first live process.
func (c *Collector) Synchronize(ctx context.Context) {
	live := c.control.Live()
	if c.hosts == nil || live[0] != c.process {
		return
	}
	done := map[int]bool{c.hosts[c.process]: true}
	for _, process := range live {
		host := c.hosts[process]
		if done[host] {
			continue
		}
		done[host] = true
		if r, ok := read(c.recorder.Now, func() (Time, bool) { return c.ask(ctx, process) }); ok {
			c.clocks[host] = append(c.clocks[host], r)
		}
	}
}

// ask returns another process's time. At most one ping is outstanding, unless ctx has ended.
func (c *Collector) ask(ctx context.Context, process int) (theirs Time, answered bool) {
	if ctx.Err() == nil {
		c.pings.Send(true, process)
		c.pongs.Gather(ctx.Done(), []int{process}, func(t Time) bool {
			theirs, answered = t, true
			return true
		})
	}
	return theirs, answered
}

// Gather returns, on the first live process, the parts that have come before ctx
// ends. The others get nil at once.
func (c *Collector) Gather(ctx context.Context, name string, bytes map[string]int64) (parts []Part) {
	live := c.control.Live()
	c.parts.Send(Part{c.process, name, c.recorder.wireUp(), c.recorder.logs(), bytes}, live[0])
	if live[0] != c.process {
		return nil
	}
	c.parts.Gather(ctx.Done(), live, func(part Part) bool {
		parts = append(parts, part)
		return true
	})
	c.Synchronize(ctx)
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.Process, b.Process) })
	for _, part := range parts {
		slices.SortFunc(part.Logs, func(a, b Log) int { return cmp.Compare(a.Rank, b.Rank) })
		if c.hosts != nil {
			c.clocks[c.hosts[part.Process]].alignPart(&part)
		}
	}
	return parts
}

// Leave blocks the other processes until the first live one has called it too, or ctx ends. A
// launcher may kill all processes when one exits.
func (c *Collector) Leave(ctx context.Context) {
	if live := c.control.Live(); live[0] == c.process {
		c.parts.Send(Part{}, live[1:]...)
	} else {
		c.parts.Gather(ctx.Done(), live[:1], func(Part) bool { return true })
	}
}
