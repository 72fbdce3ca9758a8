package trace

import (
	"cmp"
	"context"
	"slices"

	"github.com/mpigo/mpigo/actors"
)

// A Part is what one process has recorded.
type Part struct {
	Process int
	Name    string // of the process, for people
	Logs    []Log
	Bytes   map[string]int64 // sent, by transport
}

// A Collector gathers the parts of a job on its first live process and converts their times to
// that process's clock.
type Collector struct {
	job      *actors.Job
	recorder *Recorder
	process  int
	// hosts maps each process to the first process on its host. It is nil if all share a clock.
	hosts  []int
	clocks map[int]clock // by host
	parts  *actors.Tray[Part]
	pings  *actors.Topic[bool]
	pongs  *actors.Tray[Time]
}

// NewCollector returns the collector of a process whose job has not been connected yet.
func NewCollector(job *actors.Job, recorder *Recorder, process int, hosts []int) *Collector {
	c := &Collector{
		job: job, recorder: recorder, process: process, hosts: hosts, clocks: make(map[int]clock),
		parts: actors.NewTray[Part](job, actors.TraceTopic), pongs: actors.NewTray[Time](job, actors.PongTopic),
	}
	c.pings = actors.NewTopic(job, actors.PingTopic, func(from int, _ bool) { c.pongs.Send(recorder.Now(), from) })
	return c
}

// Synchronize reads the other hosts' clocks, if this is the first live process.
func (c *Collector) Synchronize(ctx context.Context) {
	live := c.job.Live()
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
func (c *Collector) ask(ctx context.Context, process int) (Time, bool) {
	if ctx.Err() == nil {
		c.pongs.Take()
		c.pings.Send(true, process)
		for from, theirs := range c.pongs.Until(ctx.Done()) {
			if from == process {
				return theirs, true
			}
		}
	}
	return 0, false
}

// Gather returns, on the first live process, the parts that have come before ctx
// ends. The others get nil at once.
func (c *Collector) Gather(ctx context.Context, name string, bytes map[string]int64) (parts []Part) {
	live := c.job.Live()
	c.parts.Send(Part{c.process, name, c.recorder.logs(), bytes}, live[0])
	if live[0] != c.process {
		return nil
	}
	for _, part := range c.parts.Until(ctx.Done()) {
		parts = append(parts, part)
		if len(parts) == len(live) {
			break
		}
	}
	c.Synchronize(ctx)
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.Process, b.Process) })
	for _, part := range parts {
		slices.SortFunc(part.Logs, func(a, b Log) int { return cmp.Compare(a.Rank, b.Rank) })
		for i := 0; c.hosts != nil && i < len(part.Logs); i++ {
			c.clocks[c.hosts[part.Process]].alignLog(&part.Logs[i])
		}
	}
	return parts
}

// Leave blocks the other processes until the first live one has called it too, or ctx ends. A
// launcher may kill all processes when one exits.
func (c *Collector) Leave(ctx context.Context) {
	if live := c.job.Live(); live[0] == c.process {
		c.parts.Send(Part{}, live[1:]...)
		return
	}
	for range c.parts.Until(ctx.Done()) {
		return
	}
}
