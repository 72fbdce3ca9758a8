package launch

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/mpigo/mpigo/runtime/bootstrap"
)

// A span is a run of consecutive ranks or cores.
type span struct{ first, count int }

func (s span) end() int { return s.first + s.count }

func (s span) contains(i int) bool { return s.first <= i && i < s.end() }

func (s span) String() string {
	if s.count == 1 {
		return strconv.Itoa(s.first)
	}
	return fmt.Sprintf("%d-%d", s.first, s.end()-1)
}

// name is how a message calls a span of ranks.
func (s span) name() string {
	if s.count == 1 {
		return "rank " + s.String()
	}
	return "ranks " + s.String()
}

// share returns the part of cores, at least one, that falls to s among size ranks.
func (s span) share(cores, size int) span {
	scale := func(rank int) int { return int(int64(rank) * int64(cores) / int64(size)) }
	return span{scale(s.first), max(scale(s.end())-scale(s.first), 1)}
}

// A host is a machine as the launcher may use it.
type host struct {
	name  string
	cores int   // how many can be busy at once
	cpus  []int // those that a process can be bound to; none if the system cannot bind
}

// Cores returns how many cores a job on this host has, within the cgroup's
// quota and the affinity mask.
func Cores() int {
	runtime.SetDefaultGOMAXPROCS() // the variable GOMAXPROCS is meant for the job's processes
	return bootstrap.Cores()
}

func localHost() (host, error) {
	name, err := os.Hostname()
	return host{name, Cores(), allowedCPUs()}, err
}

// A placement is where one process runs, and what.
type placement struct {
	index   int
	program *executable
	ranks   span
	host    string
	cores   int   // its share
	cpus    []int // those that it is bound to, if any
}

// A layout places all the processes of a job.
type layout struct {
	size       int
	roomy      bool
	placements []placement
}

func (j *Job) place(executables []*executable, h host) (*layout, error) {
	if j.BindToCores && len(h.cpus) == 0 {
		return nil, &Error{StatusUsage, fmt.Errorf("--bind-to core: processes cannot be bound on %s", h.name)}
	}
	l := new(layout)
	for _, e := range executables {
		most := j.ranksPerProcess(e)
		for left := e.Ranks; left > 0; left -= most {
			if len(l.placements) == bootstrap.MaxProcesses {
				return nil, &Error{StatusUsage, fmt.Errorf(
					"a host runs at most %d processes, and %s gets one for every %d of its %d ranks; raise --ranks-per-process",
					bootstrap.MaxProcesses, e.Command[0], most, e.Ranks)}
			}
			ranks := span{l.size, min(most, left)}
			l.placements = append(l.placements, placement{index: len(l.placements), program: e, ranks: ranks, host: h.name})
			l.size = ranks.end()
		}
	}
	l.roomy = l.size <= h.cores
	for i := range l.placements {
		p := &l.placements[i]
		p.cores = p.ranks.share(h.cores, l.size).count
		if j.BindToCores {
			bound := p.ranks.share(min(len(h.cpus), l.size), l.size)
			p.cpus = h.cpus[bound.first:bound.end()]
			p.cores = min(len(p.cpus), h.cores)
		}
	}
	return l, nil
}

func (j *Job) ranksPerProcess(e *executable) int {
	switch {
	case j.RanksPerProcess > 0:
		return j.RanksPerProcess
	case e.usesLibrary:
		return e.Ranks
	}
	return 1
}

func (l *layout) display(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	rows := []string{"process\thost\tranks\tcores\tbound to\tprogram"}
	for _, p := range l.placements {
		bound := "none"
		if p.cpus != nil {
			bound = strings.ReplaceAll(strings.Trim(fmt.Sprint(p.cpus), "[]"), " ", ",")
		}
		rows = append(rows, fmt.Sprintf("%d\t%s\t%v\t%d\t%s\t%s", p.index, p.host, p.ranks, p.cores, bound, p.program.Command[0]))
	}
	if _, err := fmt.Fprintln(table, strings.Join(rows, "\n")); err != nil {
		return err
	}
	return table.Flush()
}
