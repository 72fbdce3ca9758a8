package main

import (
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/mpi"
)

// A site is where a job runs.
type site struct {
	hosts      int
	mostOnHost int // ranks that share the memory of one machine
	conditions conditions
}

// conditions say what a result was measured on. Lists have spaces between their items.
type conditions struct {
	Version    string `json:"version"`
	Hosts      string `json:"hosts"` // NAME:RANKS, in the order of their first ranks
	Processes  int    `json:"processes"`
	Transports string `json:"transports"`
	Parameters string `json:"parameters"` // NAME=VALUE, of those that are set for rank 0
}

// pairs returns the names and the values, in the order in which all formats have them.
func (c conditions) pairs() [][2]string {
	return [][2]string{
		{"version", c.Version}, {"hosts", c.Hosts}, {"processes", strconv.Itoa(c.Processes)},
		{"transports", c.Transports}, {"parameters", c.Parameters},
	}
}

// A placement is what one rank tells rank 0 of itself.
type placement struct {
	Host         string // only from the first rank of a host
	RanksOnHost  int
	LeadsProcess bool
	Transports   []string
}

// survey is a collective. Only rank 0 gets the conditions.
func survey(world *mpi.Comm) (*site, error) {
	mine, err := locate(world)
	if err != nil {
		return nil, err
	}
	placements, err := mpi.GatherValue(world, mine, root)
	if err != nil {
		return nil, err
	}
	var hosts, transports []string
	s := &site{conditions: conditions{Version: version(), Parameters: listParams(world.Params())}}
	for _, p := range placements {
		if p.RanksOnHost > 0 {
			hosts = append(hosts, fmt.Sprint(word(p.Host), ":", p.RanksOnHost))
			s.mostOnHost = max(s.mostOnHost, p.RanksOnHost)
		}
		if p.LeadsProcess {
			s.conditions.Processes++
		}
		transports = append(transports, p.Transports...)
	}
	slices.Sort(transports)
	s.conditions.Hosts, s.conditions.Transports = strings.Join(hosts, " "), strings.Join(slices.Compact(transports), " ")
	if clockOf(world).simulated != nil {
		s.mostOnHost = world.Size()
	}
	counts := []int{len(hosts), s.mostOnHost}
	err = mpi.Bcast(world, counts, root)
	s.hosts, s.mostOnHost = counts[0], counts[1]
	return s, err
}

// locate is a collective. It looks only at the routes to rank 0 and to the next rank, so that a survey's cost is linear.
func locate(world *mpi.Comm) (p placement, err error) {
	onHost, err := ranksLed(world, mpi.SameHost)
	if err != nil {
		return p, err
	}
	if onHost > 0 {
		p.Host, p.RanksOnHost = world.Hostname(), onHost
	}
	inProcess, err := ranksLed(world, mpi.SameProcess)
	p.LeadsProcess = inProcess > 0
	for _, peer := range []int{root, (world.Rank() + 1) % world.Size()} {
		if peer == world.Rank() && world.Size() > 1 {
			continue
		}
		for _, rail := range world.Route(peer) {
			p.Transports = append(p.Transports, word(strings.TrimSuffix(rail.Transport+"/"+rail.Device, "/")))
		}
	}
	return p, err
}

// ranksLed is a collective. It returns the number of ranks of a host or process to the first of them, and 0 to the others.
func ranksLed(world *mpi.Comm, level mpi.Level) (ranks int, err error) {
	near, err := world.SplitBy(level)
	if err != nil {
		return 0, err
	}
	if near.Rank() == 0 {
		ranks = near.Size()
	}
	return ranks, near.Free()
}

func version() string {
	module := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return fmt.Sprintf("mpigo %s %s", module, runtime.Version())
}

func listParams(params map[string]string) string {
	if len(params) == 0 {
		return "defaults"
	}
	var items []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		items = append(items, word(name+"="+params[name]))
	}
	return strings.Join(items, " ")
}

var plainWord = regexp.MustCompile(`^\w[[:graph:]]*$`)

// word quotes text that would otherwise be several items or lines, or a formula to a spreadsheet.
func word(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
