package rdma

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/transports"
)

// Open returns a module for each port of the named transport. It leaves out the ports
// that fail, unless all do.
func Open[P Port](transport string, config transports.Config, ports []P) ([]transports.Module, error) {
	if len(config.Secret) == 0 || config.Timeout < liveness.Ticks {
		return nil, errors.New("the job needs a secret and a timeout")
	}
	var opened []*Module
	var cards []card
	var failures Reasons
	for _, port := range ports {
		m := newModule(transport, config, port)
		if err := m.open(); err != nil {
			failures.Add(port.String(), errors.Join(withMemlockAdvice(err), m.release()))
			continue
		}
		m.index = len(opened)
		opened, cards = append(opened, m), append(cards, newCard(&m.described))
	}
	if len(opened) == 0 {
		return nil, failures.Err()
	}
	modules := make([]transports.Module, len(opened))
	for i, m := range opened {
		m.cards, modules[i] = cards, m
		m.server.Go(m.background)
	}
	return modules, nil
}

// Reasons says why each of several ports is of no use.
type Reasons []reason

type reason struct {
	subjects []string
	text     string
}

// Add gives the reason for a port or a device.
func (r *Reasons) Add(subject string, err error) {
	i := slices.IndexFunc(*r, func(known reason) bool { return known.text == err.Error() })
	if i < 0 {
		i, *r = len(*r), append(*r, reason{text: err.Error()})
	}
	(*r)[i].subjects = append((*r)[i].subjects, subject)
}

// maxSubjects is how many are named with one reason.
const maxSubjects = 4

// Err returns them on one line, each once.
func (r Reasons) Err() error {
	var parts []string
	for _, reason := range r {
		subjects := strings.Join(reason.subjects[:min(len(reason.subjects), maxSubjects)], ", ")
		if more := len(reason.subjects) - maxSubjects; more > 0 {
			subjects += fmt.Sprintf(" and %d more", more)
		}
		parts = append(parts, subjects+": "+reason.text)
	}
	return errors.New(strings.Join(parts, "; "))
}
