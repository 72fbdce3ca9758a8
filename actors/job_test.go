package actors

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/modex"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/self"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A fixture is the wire-up and the hooks of a job of three ranks in one process.
type fixture struct {
	bootstrap.Bootstrap
	job     *Job
	body    func(*Rank) error
	failing string // the step that fails

	mu        sync.Mutex
	steps     []string
	directory *modex.Directory
	cause     error
}

var errStep = errors.New("the step has failed")

func (f *fixture) record(step string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.steps = append(f.steps, step)
}

func (f *fixture) run(t *testing.T) {
	processes, err := bootstrap.Local(3, 1, 1)
	require.NoError(t, err)
	f.Bootstrap = processes[0]
	id := f.Identity()
	f.job = NewJob(t.Context(), Config{
		Identity: id, UnexpectedLimit: 1 << 20,
		Hooks: Hooks{JobFailed: func(cause error) { f.cause = cause }, RankEnded: func(int) {}},
	})
	routes := &pml.Routes{Missing: []error{errStep}}
	if f.failing != "add_procs" {
		modules, err := self.Transport{}.Open(transports.Config{Processes: 1, Sink: f.job.Router})
		require.NoError(t, err)
		routes.Modules = []*pml.Module{{Module: modules[0]}}
	}
	f.job.Run(WireUp{
		Card: modex.Own(&id), Bootstrap: f, Routes: routes, SelectSubgroups: f.selectSubgroups, Trace: f.record,
		Body: func(r *Rank) error {
			f.record("body")
			return f.body(r)
		},
	})
	f.job.Stop()
}

func (f *fixture) Exchange(ctx context.Context, card []byte) ([][]byte, error) {
	if f.failing == "modex" {
		return nil, errStep
	}
	return f.Bootstrap.Exchange(ctx, card)
}

func (f *fixture) selectSubgroups(_ *Rank, d *modex.Directory, _ *Group) error {
	if f.failing == "sbgp" {
		return errStep
	}
	f.directory = d
	return nil
}

var allSteps = []string{"cards", "modex", "add_procs", "routes", "sbgp"}

func TestEachRankSendsItsCardAndTheLeaderTakesEachStepOnce(t *testing.T) {
	f := &fixture{body: func(*Rank) error { return nil }}
	f.run(t)
	require.NoError(t, f.cause)
	require.Equal(t, allSteps, f.steps[:len(allSteps)])
	require.ElementsMatch(t, []string{"start", "body", "body", "body"}, f.steps[len(allSteps):])
	require.Equal(t, bootstrap.SetOf(0, 1, 2), f.directory.Cards[0].Ranks)
}

func TestAFailedStepEndsTheWireUp(t *testing.T) {
	for _, step := range []string{"modex", "add_procs", "sbgp"} {
		f := &fixture{failing: step}
		f.run(t)
		require.ErrorContains(t, f.cause, errStep.Error())
		require.Equal(t, allSteps[:slices.Index(allSteps, step)+1], f.steps)
	}
}

func TestATransportThatLosesItsOwnProcessEndsTheJob(t *testing.T) {
	f := new(fixture)
	f.body = func(r *Rank) error {
		own := f.job.Router.From(0)
		assert.ErrorIs(t, own.Send(transports.Header{}, nil), pml.ErrFrame)
		own.Lost(errStep)
		<-r.Context().Done()
		return nil
	}
	f.run(t)
	require.ErrorIs(t, f.cause, errStep)
}

func TestSupervisorEndsTheJobWhenAnActorPanics(t *testing.T) {
	outcomes := make([]error, 3)
	f := &fixture{body: func(r *Rank) error {
		var recv pml.Request
		recv.Prepare(pml.Receive, nil)
		if r.World() == 1 {
			system().Root.Send(r.pid, (*pml.Message)(nil))
		}
		r.Lock()
		r.Post(&recv)
		r.Await(t.Context(), &recv)
		r.Unlock()
		outcomes[r.World()] = recv.Err
		return recv.Err
	}}
	f.run(t)

	failure, ok := errors.AsType[*fault.Rank](f.cause)
	require.True(t, ok)
	require.Equal(t, 1, failure.Rank)
	require.ErrorContains(t, failure, "its actor failed on a *pml.Message")
	require.Equal(t, []error{fault.ErrAborted, fault.ErrAborted, fault.ErrAborted}, outcomes)
	_, registered := system().ProcessRegistry.Get(f.job.ranks[1].pid)
	require.False(t, registered)
}
