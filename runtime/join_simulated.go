package runtime

import (
	"cmp"
	"context"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/platform"
)

// simulateFor runs the simulation that mpirun-go has asked for, and tells it the outcome.
func simulateFor(ctx context.Context, launcher oob.Simulator, config Config, body func(world *comm.Comm) error) error {
	asked := launcher.Simulation()
	s := Simulation{Ranks: launcher.Identity().Size, Seed: asked.Seed}
	var err error
	s.Platform, err = platform.ParseList(asked.Platform)
	err = cmp.Or(err, s.validate())
	if err == nil {
		_, err = launcher.Exchange(ctx, nil) // which tells it that the simulation has begun
	}
	if err != nil {
		launcher.Fail(err)
		return launcher.Finish()
	}

	// The launcher ends the job through its context, which the scheduler looks at between two steps.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	launcher.Notify(func(cause error) {
		cancel()
		if config.onFailure != nil { // a rank that computes lets no step be taken
			config.onFailure(cause)
		}
	})
	outcome, err := s.simulate(ctx, []bootstrap.Bootstrap{simulatedBootstrap{launcher}}, config, body)
	if err == nil {
		launcher.Predict(oob.Prediction{Elapsed: outcome.Elapsed, Messages: outcome.Messages, Bytes: outcome.Bytes})
	}
	return err
}

// A simulatedBootstrap leaves out what simulateFor has done ahead of time, so that
// no scheduled goroutine waits for the launcher and no other aborts the job.
type simulatedBootstrap struct{ oob.Simulator }

func (simulatedBootstrap) Notify(func(error)) {}

func (simulatedBootstrap) Exchange(_ context.Context, card []byte) ([][]byte, error) {
	return [][]byte{card}, nil
}
