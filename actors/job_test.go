package actors

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/modex"
	"github.com/mpigo/mpigo/internal/ranks"
	"github.com/mpigo/mpigo/transports"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A fixture is the wire-up and the hooks of a job of three ranks in one process.
type fixture struct {
	job     *Job
	body    func(*Rank) error
	failing string // the step that fails

	mu    sync.Mutex
	steps []string
	cards []int
	cause error
}

var errStep = errors.New("the step has failed")

func (f *fixture) step(name string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.steps = append(f.steps, name)
	if name == f.failing {
		return errStep
	}
	return nil
}

func (f *fixture) run(t *testing.T) {
	f.job = NewJob(t.Context(), Config{Processes: 1, Size: 3, Ranks: []int{0, 1, 2}, Hooks: f, UnexpectedLimit: 1 << 20})
	f.job.Run(f)
	f.job.Stop()
}

func (f *fixture) Card(rank int) modex.RankCard {
	_ = f.step("card")
	return modex.RankCard{Rank: rank}
}

func (f *fixture) Exchange(cards []modex.RankCard) (*modex.Directory, error) {
	for _, c := range cards {
		f.cards = append(f.cards, c.Rank)
	}
	return &modex.Directory{Owners: make([]int32, 3)}, f.step("modex")
}

func (f *fixture) AddProcs(*modex.Directory) (*pml.Routes, *Group, error) {
	return pml.NewRoutes(0, nil, nil), f.job.NewGroup(pml.World, ranks.First(3)), f.step("add_procs")
}

func (f *fixture) SelectSubgroups(*Rank) error { return f.step("sbgp") }

func (f *fixture) Body(r *Rank) error {
	_ = f.step("body")
	return f.body(r)
}

func (f *fixture) JobFailed(cause error) { f.cause = cause }
func (*fixture) RankFailed(error)        {}
func (*fixture) RankEnded(int)           {}
func (*fixture) ProcessDied()            {}

var allSteps = []string{"card", "card", "card", "modex", "add_procs", "sbgp", "body", "body", "body"}

func TestEachRankSendsItsCardAndTheLeaderTakesEachStepOnce(t *testing.T) {
	f := &fixture{body: func(*Rank) error { return nil }}
	f.run(t)
	require.NoError(t, f.cause)
	require.Equal(t, allSteps, f.steps)
	require.ElementsMatch(t, []int{0, 1, 2}, f.cards)
}

func TestAFailedStepEndsTheWireUp(t *testing.T) {
	for i := 3; i < 6; i++ {
		f := &fixture{failing: allSteps[i]}
		f.run(t)
		require.ErrorIs(t, f.cause, errStep)
		require.Equal(t, allSteps[:i+1], f.steps)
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
