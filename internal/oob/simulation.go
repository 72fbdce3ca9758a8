package oob

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
)

// A Simulation asks the only process of a job to simulate its ranks.
type Simulation struct {
	// Platform is a list for platform.ParseList, which refuses a key that only a later launcher knows.
	Platform string
	Seed     uint64
}

// A Prediction is the outcome of a simulated job that has succeeded.
type Prediction struct {
	Elapsed         time.Duration // virtual
	Messages, Bytes int64
}

// A Simulator is the bootstrap of a process that has been asked for a Simulation.
type Simulator interface {
	bootstrap.Bootstrap
	bootstrap.Supervised
	Simulation() Simulation
	// Predict reports the outcome, once Finish has returned nil.
	Predict(Prediction)
}

type simulator struct{ *member }

func (s simulator) Simulation() Simulation { return *s.welcome.Simulation }

func (s simulator) Predict(p Prediction) {
	body, _ := binary.Append(nil, binary.BigEndian, p) // it cannot fail for this type
	_ = s.send(frame{kind: kindPrediction, body: body})
}

func parsePrediction(f frame) (p Prediction, err error) {
	if _, err := binary.Decode(f.body, binary.BigEndian, &p); err != nil {
		return p, fmt.Errorf("%w: a prediction has %d bytes", ErrProtocol, len(f.body))
	}
	return p, nil
}
