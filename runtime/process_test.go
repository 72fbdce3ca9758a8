package runtime

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/tcp"
)

// tapped is TCP that keeps the sink of process 0.
type tapped struct{ sink transports.Sink }

func (*tapped) Name() string { return "tapped" }

func (t *tapped) Open(config transports.Config) ([]transports.Module, error) {
	if config.Process == 0 {
		t.sink = config.Sink
	}
	return tcp.Transport{}.Open(config)
}

// finishing is a bootstrap that calls first when its ranks have returned.
type finishing struct {
	bootstrap.Bootstrap
	first func()
}

func (f finishing) Finish() error {
	f.first()
	return f.Bootstrap.Finish()
}

// A dial can fail after the rank that sent has returned, and then only its process knows.
func TestALossAfterTheLastRankHasReturnedEndsTheJob(t *testing.T) {
	values, err := params.Resolve([]params.Setting{{Name: "transports", Value: "tapped", Origin: "the test"}})
	require.NoError(t, err)
	processes, err := bootstrap.Local(2, 2, 1)
	require.NoError(t, err)
	rail := new(tapped)
	processes[0] = finishing{processes[0], func() { rail.sink.From(1).Lost(errors.New("connection refused")) }}

	ctx, giveUp := context.WithTimeout(t.Context(), time.Minute)
	defer giveUp()
	err = Run(ctx, processes, Config{Params: values, Transports: []transports.Transport{rail}}, func(world *comm.Comm) error {
		if world.Rank == 1 {
			<-world.Context().Done()
		}
		return nil
	})
	require.ErrorContains(t, err, "lost rank 1")
	require.ErrorContains(t, err, "connection refused")
}
