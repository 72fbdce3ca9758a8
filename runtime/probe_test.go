package runtime

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/tcp"
)

// probed is a transport with one rail, on which the probes of processes 1 and 2 fail if it is dead.
// Process 3 lacks it.
type probed struct {
	dead bool
	// abort, unless nil, is called by each probe, which then lasts until the job ends.
	abort func()
	used  atomic.Int32
}

func (*probed) Name() string { return "probed" }

func (p *probed) Open(config transports.Config) ([]transports.Module, error) {
	if config.Process == 3 {
		return nil, errors.New("no device")
	}
	modules, err := tcp.Transport{}.Open(config)
	if err != nil {
		return nil, err
	}
	return []transports.Module{probedModule{modules[0], p, config.Process}}, nil
}

type probedModule struct {
	transports.Module
	of      *probed
	process int
}

func (probedModule) Rail() string { return "the rail" }

func (m probedModule) Probe(ctx context.Context, _ []transports.Proc) (int, error) {
	if m.of.abort != nil {
		m.of.abort()
		<-ctx.Done()
		return 0, ctx.Err()
	}
	if m.of.dead && m.process > 0 {
		return (m.process + 1) % 3, errors.New("no answer")
	}
	return 0, nil
}

func (m probedModule) AddProcs(context.Context, []transports.Proc) (transports.Reach, error) {
	m.of.used.Add(1)
	return transports.Reach{}, errors.New("TCP will do")
}

func runProbed(t *testing.T, rail *probed, ranks int, selection string) (log string, err error) {
	values, err := params.Resolve([]params.Setting{{Name: "transports", Value: selection}})
	require.NoError(t, err)
	processes, err := bootstrap.Local(ranks, ranks, 1)
	require.NoError(t, err)
	var said strings.Builder
	config := Config{Params: values, Transports: []transports.Transport{rail}, Logger: slog.New(slog.NewTextHandler(&said, nil))}
	err = Run(t.Context(), processes, config, func(world *comm.Comm) error {
		assert.Equal(t, "tcp", world.Route((world.Rank + 1) % ranks).All[0].Module.Transport)
		return nil
	})
	return said.String(), err
}

func TestAllProcessesGiveUpARailThatFailsAnywhere(t *testing.T) {
	const reason = `probed passes nothing on the rail: from rank 1 on \S+ to rank 2 on \S+: no answer`
	healthy, dead := new(probed), &probed{dead: true}
	log, err := runProbed(t, healthy, 4, "auto")
	require.NoError(t, err)
	require.Empty(t, log)
	require.EqualValues(t, 3, healthy.used.Load())

	log, err = runProbed(t, dead, 4, "auto")
	require.NoError(t, err)
	require.Regexp(t, `^.*`+reason+`; the job takes its other rails, or the next transport"\n$`, log)
	require.Zero(t, dead.used.Load())

	_, err = runProbed(t, dead, 3, "probed,tcp")
	require.ErrorIs(t, err, fault.ErrArg)
	require.Regexp(t, "transport probed was asked for, but "+reason, err.Error())
}

// counted is a bootstrap that counts its exchanges.
type counted struct {
	bootstrap.Bootstrap
	exchanges int
}

func (c *counted) Exchange(ctx context.Context, card []byte) ([][]byte, error) {
	c.exchanges++
	return c.Bootstrap.Exchange(ctx, card)
}

func TestAJobThatEndsDuringTheProbeBlamesNoRail(t *testing.T) {
	values, err := params.Resolve(nil)
	require.NoError(t, err)
	processes, err := bootstrap.Local(2, 2, 1)
	require.NoError(t, err)
	first := &counted{Bootstrap: processes[0]}
	processes[0] = first
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err = Run(ctx, processes, Config{Params: values, Transports: []transports.Transport{&probed{abort: cancel}}}, nil)
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, 1, first.exchanges, "it has published the outcome of its probe")
}
