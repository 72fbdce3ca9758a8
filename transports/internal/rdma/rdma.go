// Package rdma is the protocol that the transports verbs, ofi and udapl share. Each of
// those is a provider: it finds ports and moves bytes (provider.go).
//
// A process has a module for each port, and the cards alone decide which modules of two
// processes form rails (card.go). At start-up each module tries its rail to one peer
// (probe.go). An endpoint is one end of a rail. On first use it gets a link, once both ends
// have proved the job's secret (connect.go, greeting.go). Frames are copied through
// registered buffers (buffers.go, send.go, receive.go), as far as the receiver has given
// credit (credits.go). A stream is read by its receiver straight from the sender's memory
// (stream.go, placement.go). A window's memory stays registered (exposure.go), and peers
// write and read it without the help of its ranks (transfer.go). Waiting ranks, or else one
// goroutine, take the completions (progress.go).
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
