package launch

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/launch/hosts"
	"github.com/mpigo/mpigo/internal/launch/routed"
)

// A placement is one process, as its node needs to know it.
type placement struct {
	Index   int
	Program int
	Ranks   bootstrap.RankSet
	Cores   int   // its share
	CPUs    []int // those that it is bound to, if any
}

// A layout places all the processes of a job, in the order of their first ranks.
type layout struct {
	size      int
	processes []*process
}

// place gives processes to hosts whose inventories are in.
func (j *Job) place(all []*host) (*layout, error) {
	slots := make([]hosts.Host, len(all))
	for i, h := range all {
		slots[i] = h.Host
		if h.Slots == 0 {
			slots[i].Slots = h.Cores
		}
	}
	sizes, counts, err := j.count(slots)
	if err != nil {
		return nil, err
	}
	l, program, end := new(layout), 0, sizes[0]
	for i, ranks := range j.Mapping.Order(counts) {
		for ranks > 0 {
			if l.size == end {
				program++
				end += sizes[program]
			}
			most := j.ranksPerProcess(all[i].Programs[program])
			p, err := j.processFor(l, all[i], program, most)
			if err != nil {
				return nil, err
			}
			taken := min(ranks, end-l.size, most-p.Ranks.Len())
			p.Ranks.Add(l.size, taken)
			l.size, ranks = l.size+taken, ranks-taken
		}
	}
	if j.Stdin >= l.size {
		return nil, usage("--stdin: there is no rank %d; the last is %d", j.Stdin, l.size-1)
	}
	for i, h := range all {
		if err := h.shareCores(counts[i], j.BindToCores); err != nil {
			return nil, err
		}
	}
	return l, l.checkVersions()
}

func (j *Job) ranksPerProcess(program finding) int {
	switch {
	case j.RanksPerProcess > 0:
		return j.RanksPerProcess
	case program.UsesLibrary || j.Simulation != nil:
		return bootstrap.MaxRanks
	}
	return 1
}

// processFor returns a process of a program on a host that has fewer ranks than most.
func (j *Job) processFor(l *layout, h *host, program, most int) (*process, error) {
	name, found := j.Programs[program].Command[0], h.Programs[program]
	if n := len(h.processes); n > 0 && h.processes[n-1].Program == program && h.processes[n-1].Ranks.Len() < most {
		return h.processes[n-1], nil
	}
	switch {
	case found.Status != 0 && h.member == routed.Root:
		return nil, &Error{found.Status, errors.New(found.Problem)}
	case found.Status == statusMissing:
		return nil, &Error{found.Status, fmt.Errorf("%s: %s: no such program; check its name, install it there, or add --preload-binary", h.Name, name)}
	case found.Status != 0:
		return nil, &Error{found.Status, fmt.Errorf("%s: %s", h.Name, found.Problem)}
	case len(h.processes) == bootstrap.MaxProcesses:
		return nil, usage("a host runs at most %d processes, and on %s %s gets one for every %d of its ranks; raise --ranks-per-process",
			bootstrap.MaxProcesses, h.Name, name, most)
	}
	p := &process{placement: placement{Index: len(l.processes), Program: program}, host: h, command: name}
	l.processes, h.processes = append(l.processes, p), append(h.processes, p)
	return p, nil
}

// shareCores gives each process a part of the host's cores, at least one, by its part of the host's ranks.
func (h *host) shareCores(ranks int, bind bool) error {
	if bind && ranks > 0 && len(h.CPUs) == 0 {
		return usage("--bind-to core: processes cannot be bound on %s", h.Name)
	}
	h.enoughCores = ranks <= h.Cores
	before := 0
	for _, p := range h.processes {
		share := func(cores int) (first, count int) {
			scale := func(rank int) int { return int(int64(rank) * int64(cores) / int64(ranks)) }
			return scale(before), max(scale(before+p.Ranks.Len())-scale(before), 1)
		}
		_, p.Cores = share(h.Cores)
		if bind {
			first, count := share(min(len(h.CPUs), ranks))
			p.CPUs, p.Cores = h.CPUs[first:first+count], min(count, h.Cores)
		}
		before += p.Ranks.Len()
	}
	return nil
}

func (l *layout) checkVersions() error {
	var first *process
	version := func(p *process) string { return p.host.Programs[p.Program].Version }
	for _, p := range l.processes {
		switch {
		case version(p) == "":
		case first == nil:
			first = p
		case version(p) != version(first):
			return fmt.Errorf("%s on %s has mpigo %s, and %s on %s has %s; build both with one version",
				first.command, first.host.Name, version(first), p.command, p.host.Name, version(p))
		}
	}
	return nil
}

func (l *layout) display(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	rows := []string{"process\thost\tranks\tcores\tbound to\tprogram"}
	for _, p := range l.processes {
		bound := "none"
		if p.CPUs != nil {
			bound = strings.ReplaceAll(strings.Trim(fmt.Sprint(p.CPUs), "[]"), " ", ",")
		}
		rows = append(rows, fmt.Sprintf("%d\t%s\t%v\t%d\t%s\t%s", p.Index, p.host.Name, p.Ranks, p.Cores, bound, p.command))
	}
	if _, err := fmt.Fprintln(table, strings.Join(rows, "\n")); err != nil {
		return err
	}
	return table.Flush()
}

// name is how a message calls the ranks of a process.
func (p placement) name() string {
	if p.Ranks.Len() == 1 {
		return "rank " + p.Ranks.String()
	}
	return "ranks " + p.Ranks.String()
}
