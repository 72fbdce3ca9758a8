package runtime

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/suggest"
	"github.com/mpigo/mpigo/runtime/params"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/self"
)

// known lists the transports that the parameter "transports" can name.
func known() []transports.Transport {
	return []transports.Transport{self.Transport{}, absent("shm"), absent("tcp"), absent("verbs"), absent("sctp")}
}

// absent is the name of a transport that this build does not have.
type absent string

func (a absent) Name() string { return string(a) }

func (absent) Open(transports.Config) ([]transports.Module, error) {
	return nil, errors.New("this version of mpigo runs a job in one process and does not include it")
}

// An Opened is the outcome of opening one transport.
type Opened struct {
	Name    string
	Modules []transports.Module
	Err     error // why there are none
}

// Transports is the outcome for every known one.
type Transports []Opened

// CheckSelection rejects a selection that names an unknown transport.
func CheckSelection(selection params.Selection) error {
	var names []string
	for _, t := range known() {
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

var errDeselected = errors.New(`the parameter "transports" leaves it out`)

// OpenTransports opens the selected transports, and self in any case.
func OpenTransports(selection params.Selection, config transports.Config) Transports {
	var all Transports
	for _, t := range known() {
		opened := Opened{Name: t.Name(), Err: errDeselected}
		if _, always := t.(self.Transport); always || selection.Wants(t.Name()) {
			opened.Modules, opened.Err = t.Open(config)
		}
		all = append(all, opened)
	}
	return all
}

// satisfy says which transport was asked for by name and could not be opened.
func (all Transports) satisfy(selection params.Selection) error {
	for _, t := range all {
		if t.Err != nil && selection.Demands(t.Name) {
			return fmt.Errorf("%w: transport %s was asked for but is unavailable: %w", fault.ErrArg, t.Name, t.Err)
		}
	}
	return nil
}

func (all Transports) cards() map[string][][]byte {
	cards := make(map[string][][]byte)
	for _, t := range all {
		for _, module := range t.Modules {
			cards[t.Name] = append(cards[t.Name], module.Card())
		}
	}
	return cards
}

func (all Transports) routes(lowestRank int) *pml.Routes {
	var modules []*pml.Module
	var missing []error
	for _, t := range all {
		if t.Err != nil {
			missing = append(missing, fmt.Errorf("%s: %w", t.Name, t.Err))
		}
		for _, module := range t.Modules {
			modules = append(modules, &pml.Module{Module: module, Transport: t.Name})
		}
	}
	return pml.NewRoutes(lowestRank, modules, missing)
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
