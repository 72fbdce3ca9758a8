// Package params defines the job's parameters, in one table.
//
// The package is part of the engine and carries no promise of compatibility;
// the names and values of the parameters do.
package params

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"github.com/mpigo/mpigo/collectives"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/suggest"
	"github.com/mpigo/mpigo/sbgp"
)

// Values holds a checked value for every parameter.
type Values struct {
	Given map[string]string // the text of each that has been set, by name

	Transports             Selection
	EagerLimit             int // within a process
	LinkEagerLimit         int // between two
	UnexpectedLimit        int64
	BsendLimit             int64
	Forced                 collectives.Forced
	Sbgp                   []sbgp.Component
	Check, Stats           bool
	Deadlock               Deadlock
	Trace                  string
	PeerTimeout            time.Duration
	SingleCopy             bool
	TCPInclude, TCPExclude []string // interface names and CIDR blocks
	OOB                    OOB
	Cluster
	Processes
	Verbs
	OFI
	UDAPL
}

// Deadlock is the value of the parameter of that name.
type Deadlock string

// The values of Deadlock.
const (
	DeadlockReport Deadlock = "report"
	DeadlockAbort  Deadlock = "abort"
	DeadlockOff    Deadlock = "off"
)

// A Setting is a name and a value as the user wrote them.
type Setting struct {
	Name, Value string
	Origin      string // where, for error messages
	// Foreign is true of another MPI's variable. Sites set those for all users, so any other
	// setting overrides it.
	Foreign bool
	// Ignored says why the setting has no effect, and Substitute what is done in its place.
	// Usually both are empty.
	Ignored, Substitute string
}

// names returns the names of the parameters, in alphabetical order.
func names() []string {
	all := make([]string, len(Table))
	for i, p := range Table {
		all[i] = p.Name
	}
	slices.Sort(all)
	return all
}

func isParameter(name string) bool {
	return slices.ContainsFunc(Table, func(p Param) bool { return p.Name == name })
}

// advice returns the end of the message about an unknown name.
func advice(name string) string {
	if variable, ok := nearJobVariable(name); ok {
		return fmt.Sprintf("; did you mean %q?", variable)
	}
	return cmp.Or(suggest.Hint(name, names()), `; "mpirun-go info" lists them`)
}

// Choose returns the setting in force for each parameter that has one. If two settings name one
// parameter, the later wins.
func Choose(settings []Setting) (map[string]Setting, error) {
	chosen := make(map[string]Setting)
	for _, s := range Translate(settings) {
		if !isParameter(s.Name) {
			return nil, fmt.Errorf("%w: %s: there is no parameter %q%s", fault.ErrArg, s.Origin, s.Name, advice(s.Name))
		}
		if s.Ignored == "" {
			chosen[s.Name] = s
		}
	}
	for _, stem := range []string{"tcp_if_", "oob_if_"} {
		include, exclude := chosen[stem+"include"], chosen[stem+"exclude"]
		switch {
		case len(list(include.Value)) == 0 || len(list(exclude.Value)) == 0:
		case exclude.Foreign:
			delete(chosen, exclude.Name)
		case include.Foreign:
			delete(chosen, include.Name)
		default:
			return nil, fmt.Errorf("%w: %s and %s cannot both be set", fault.ErrArg, include.Name, exclude.Name)
		}
	}
	return chosen, nil
}

// Resolve returns the defaults with the chosen settings applied. The others are not checked.
func Resolve(settings []Setting) (*Values, error) {
	chosen, err := Choose(settings)
	if err != nil {
		return nil, err
	}
	v := &Values{Given: make(map[string]string, len(chosen))}
	for name, s := range chosen {
		v.Given[name] = strings.TrimSpace(s.Value)
	}
	for _, p := range Table {
		s := cmp.Or(chosen[p.Name], Setting{Name: p.Name, Value: p.DefaultWith(v), Origin: "default"})
		if err := p.set(v, strings.TrimSpace(s.Value)); err != nil {
			return nil, fmt.Errorf("%w: %s: %s cannot be %q: %w", fault.ErrArg, s.Origin, s.Name, s.Value, err)
		}
	}
	return v, nil
}

// Hash digests the values that all processes of a job must agree on.
func (v *Values) Hash() uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintln(h, v.EagerLimit, v.LinkEagerLimit, v.UnexpectedLimit, v.Forced, v.Check, v.Deadlock, v.Stats, v.Trace != "", v.PeerTimeout)
	for _, component := range v.Sbgp {
		_, _ = fmt.Fprintln(h, component.Name, component.Key)
	}
	return h.Sum64()
}
