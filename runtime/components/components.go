// Package components knows the built-in transports, and opens those that the parameters select. It is apart
// from package runtime so that mpirun-go can list them without linking and initialising the engine.
//
// The package is part of the engine and carries no promise of compatibility.
package components

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/internal/suggest"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/ofi"
	"github.com/mpigo/mpigo/transports/sctp"
	"github.com/mpigo/mpigo/transports/self"
	"github.com/mpigo/mpigo/transports/shm"
	"github.com/mpigo/mpigo/transports/tcp"
	"github.com/mpigo/mpigo/transports/udapl"
	"github.com/mpigo/mpigo/transports/verbs"
)

// builtIn returns the transports that every job knows.
func builtIn(values *params.Values) []transports.Transport {
	return []transports.Transport{
		self.Transport{},
		shm.Transport{SingleCopy: values.SingleCopy},
		tcp.Transport{Include: values.TCPInclude, Exclude: values.TCPExclude, Ports: values.Ports},
		verbs.Transport{
			Devices: values.VerbsDevices, GIDIndex: values.VerbsGIDIndex, Partition: values.VerbsPartition,
			ServiceLevel: values.VerbsServiceLevel, TrafficClass: values.VerbsTrafficClass,
			RetransmitTimeout: values.VerbsRetransmitTimeout, NoPaging: !values.VerbsPaging, StrictOrder: values.VerbsStrictOrder,
		},
		ofi.Transport{Provider: values.OFIProvider, Domains: values.OFIDomains, Software: values.Transports.Demands("ofi")},
		udapl.Transport{Include: values.UDAPLInclude},
		sctp.Transport{Include: values.TCPInclude, Exclude: values.TCPExclude, Ports: values.Ports},
	}
}

// mustBeNamed reports whether t is left unopened unless it is asked for. One that the program lacks is opened, to say so.
func mustBeNamed(t transports.Transport) bool {
	switch t.(type) {
	case sctp.Transport:
		return true
	case udapl.Transport:
		return udapl.Built
	}
	return false
}

// An Opened is the outcome of opening one transport.
type Opened struct {
	Name    string
	Modules []transports.Module
	Err     error // why there are none
}

// Transports is the outcome for every known one.
type Transports []Opened

// checkNames rejects two transports of one name, and a selection that names none of known.
func checkNames(known []transports.Transport, selection params.Selection) error {
	var names []string
	for _, t := range known {
		if slices.Contains(names, t.Name()) {
			return fmt.Errorf("%w: there are two transports called %q", fault.ErrArg, t.Name())
		}
		names = append(names, t.Name())
	}
	for _, name := range selection.Names {
		if !slices.Contains(names, name) {
			return fmt.Errorf("%w: transports: %q is not one of %s; did you mean %q?",
				fault.ErrArg, name, strings.Join(names, ", "), suggest.Nearest(name, names))
		}
	}
	return nil
}

var (
	errDeselected = errors.New(`the parameter "transports" leaves it out`)
	errUnasked    = errors.New(`it is used only when the parameter "transports" names it`)
	errNeedless   = errors.New("the job has one process")
)

// Open opens self and, if there are other processes, those of the
// built-in and the user's own transports that values select. Even with an error,
// the caller closes what is returned.
func Open(values *params.Values, own []transports.Transport, config transports.Config) (Transports, error) {
	known := append(builtIn(values), own...)
	if err := checkNames(known, values.Transports); err != nil {
		return nil, err
	}
	all := make(Transports, len(known))
	for i, t := range known {
		opened := &all[i]
		_, isSelf := t.(self.Transport)
		switch opened.Name = t.Name(); {
		case !isSelf && !values.Transports.Wants(t.Name()):
			opened.Err = errDeselected
		case mustBeNamed(t) && !values.Transports.Demands(t.Name()):
			opened.Err = errUnasked
		case !isSelf && config.Processes == 1:
			opened.Err = errNeedless
		default:
			opened.Modules, opened.Err = t.Open(config)
		}
		if fault.OutOfDescriptors(opened.Err) {
			return all[:i], fmt.Errorf("cannot open transport %s: %w", t.Name(), opened.Err)
		}
	}
	return all, nil
}

// Satisfy says which transport was asked for by name and could not be opened.
func (all Transports) Satisfy(selection params.Selection) error {
	for _, t := range all {
		if t.Err != nil && !errors.Is(t.Err, errNeedless) && selection.Demands(t.Name) {
			return fmt.Errorf("%w: transport %s was asked for but is unavailable: %w", fault.ErrArg, t.Name, t.Err)
		}
	}
	return nil
}

// Hurry tells the modules that the job has ended.
func (all Transports) Hurry() {
	for _, t := range all {
		for _, module := range t.Modules {
			if m, can := module.(extension.HurriedModule); can {
				m.Hurry()
			}
		}
	}
}

// Close closes every module.
func (all Transports) Close() error {
	var errs []error
	for _, t := range all {
		for _, module := range t.Modules {
			errs = append(errs, module.Close())
		}
	}
	return errors.Join(errs...)
}
