package mpi_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

var onlyLayout = flag.String("layout", "", "run jobs only on the layout of this name")

// A layout is one way to place a job's ranks.
type layout struct {
	name string
	// shape gives the hosts and the processes on each. Nil leaves WithLayout out.
	shape func(ranks int) (hosts, processes int)
	extra []mpi.Option
	// simulation is nil in a real job.
	simulation *mpisim.Config
}

// maxProcesses keeps the connections of a job with many ranks few.
const maxProcesses = 8

func oneHost(ranks int) (int, int)   { return 1, min(ranks, maxProcesses) }
func manyHosts(ranks int) (int, int) { return min(ranks, maxProcesses), 1 }

var layouts = []layout{
	{name: "process"},
	{name: "shm", shape: oneHost},
	{name: "shm-copy", shape: oneHost, extra: []mpi.Option{mpi.WithParam("shm_single_copy", "off")}},
	{name: "tcp", shape: manyHosts},
	{name: "mixed", shape: func(int) (int, int) { return 2, 2 }},
}

// askedLayouts returns the one that -layout names, or else all.
func askedLayouts() []layout {
	if i := slices.IndexFunc(layouts, func(l layout) bool { return l.name == *onlyLayout }); i >= 0 {
		return layouts[i : i+1]
	}
	return layouts
}

// suits leaves out the jobs that would show nothing new for their cost. The
// mixed layout takes large jobs through both transports.
func (l layout) suits(ranks int) bool {
	switch {
	case *launcher != "" && l.name != "shm" && l.name != "tcp":
		return false
	case *onlyLayout != "" && *onlyLayout != l.name:
		return false
	case ranks == 1:
		return l.shape == nil
	case ranks == 2 && l.name == "mixed": // which is the layout shm then
		return false
	case l.shape == nil || l.name == "mixed" || ranks <= max(crowd(), 5):
		return true
	}
	return l.name != "shm-copy" && !underRace && ranks < 1000
}

// A job is a number of ranks on a layout.
type job struct {
	layout
	ranks int
	opts  []mpi.Option
}

// alone is a job in one process.
func alone(ranks int, opts ...mpi.Option) job { return job{layouts[0], ranks, opts} }

// crowd is a number of ranks that outnumber the cores, so they sleep where two would spin.
func crowd() int { return runtime.GOMAXPROCS(0) + 3 }

func fewAndMany() []int { return []int{2, crowd()} }

// eachJob runs test for each number of ranks on each layout. That includes the simulated ones, but see leaveOut.
func eachJob(t *testing.T, sizes []int, test func(t *testing.T, j job), opts ...mpi.Option) {
	t.Helper()
	for _, ranks := range sizes {
		for _, l := range layouts {
			if l.suits(ranks) {
				t.Run(fmt.Sprintf("%s-%d", l.name, ranks), func(t *testing.T) { test(t, job{l, ranks, opts}) })
			}
		}
		eachSimulatedJob(t, ranks, test, opts)
	}
}

func (j job) options() []mpi.Option {
	opts := slices.Concat(j.extra, j.opts)
	if j.shape != nil {
		opts = append(opts, mpi.WithLayout(j.shape(j.ranks)))
	}
	return opts
}

// A body is the code of a rank, in which require works.
type body = func(t testing.TB, world *mpi.Comm)

// pass runs a job that must succeed. Its parameters have their defaults.
func (j job) pass(t *testing.T, b body) {
	t.Helper()
	if j.isLaunched() {
		j.passLaunched(t, b)
		return
	}
	if j.simulation != nil {
		j.passSimulated(t, b)
		return
	}
	defer watchdog(t)()
	mpitest.Run(t, j.ranks, b, append([]mpi.Option{mpi.WithParam("check", "off")}, j.options()...)...)
}

// run returns the outcome of a job.
func (j job) run(ctx context.Context, t *testing.T, b func(world *mpi.Comm) error) error {
	defer watchdog(t)()
	if j.simulation != nil {
		return j.simulate(ctx, b)
	}
	return mpi.Run(ctx, j.ranks, b, j.options()...)
}

// everywhere runs b for each number of ranks on each layout.
func everywhere(t *testing.T, sizes []int, b body, opts ...mpi.Option) {
	t.Helper()
	eachJob(t, sizes, func(t *testing.T, j job) { j.pass(t, b) }, opts...)
}

// A side is the code of one rank of a pair. meet returns when the other side has
// called it too, and makes no call of the library.
type side = func(t testing.TB, c *mpi.Comm, meet func())

// pair runs two sides as ranks 0 and 1 on each layout: once as the whole world,
// and once as the last and the first rank of a crowd.
func pair(t *testing.T, zero, one side, opts ...mpi.Option) {
	t.Helper()
	eachJob(t, fewAndMany(), func(t *testing.T, j job) { j.pair(t, zero, one) }, opts...)
}

func (j job) pair(t *testing.T, zero, one side) {
	t.Helper()
	meeting := make(chan struct{})
	j.pass(t, func(t testing.TB, c *mpi.Comm) {
		if c.Size() > 2 {
			color := mpi.Undefined
			if c.Rank()%(c.Size()-1) == 0 {
				color = 0
			}
			c = split(t, c, color, -c.Rank())
			if c == nil {
				return
			}
		}
		code, in, out := zero, meeting, chan struct{}(nil)
		if c.Rank() == 1 {
			code, in, out = one, nil, meeting
		}
		if j.simulation != nil {
			code(t, c, meetByBarrier(t, c))
			return
		}
		if *relay != "" {
			code(t, c, meetByRelay(t))
			return
		}
		code(t, c, func() {
			select {
			case <-in:
			case out <- struct{}{}:
			case <-c.Context().Done():
				t.FailNow()
			}
		})
	})
}

// parallel is for a test that leaves a core idle and looks at nothing of the whole process, such as its heap,
// its goroutines or its variables. It is not for one whose ranks must run at the same moment to show a race, or
// that has thousands of ranks, which slow other tests' goroutine profiles. Real processes fill the cores by themselves.
func parallel(t *testing.T) {
	if *launcher == "" && *joinJob == 0 {
		t.Parallel()
	}
}

var emulated = pace.Emulated()

// patience is how long a job may take before it counts as hung.
var patience = either(emulated, time.Minute, 10*time.Minute)

// watchdog ends the test binary, naming t, unless stop is called in time. A job
// that hangs cannot be ended in any other way.
func watchdog(t testing.TB) (stop func()) {
	timer := time.AfterFunc(patience, func() {
		_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
		panic(t.Name() + " hangs")
	})
	return func() { timer.Stop() }
}

// bubble runs test under synctest, watched by the real clock.
func bubble(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	defer watchdog(t)()
	synctest.Test(t, test)
}
