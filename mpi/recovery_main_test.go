package mpi_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// shrinkAndCount has the first survivor print how many there are.
func shrinkAndCount(world *mpi.Comm) error {
	rest, err := world.Shrink()
	if err == nil && rest.Rank() == 0 {
		_, err = fmt.Fprintln(world.Stdout(), rest.Size())
	}
	return err
}

func beKilled(*mpi.Comm) error {
	killOwnProcess()
	return nil
}

func ignoreRankOne(world *mpi.Comm) error {
	_, _ = world.Probe(1, 0)
	return nil
}

// recoveries hold the code of rank 1 and that of the others.
var recoveries = map[string][2]func(world *mpi.Comm) error{
	"error":          {failures["error"].fail, shrinkAndCount},
	"panic":          {failures["panic"].fail, shrinkAndCount},
	"Goexit":         {failures["Goexit"].fail, shrinkAndCount},
	"Abort":          {failures["Abort"].fail, shrinkAndCount},
	"ignored":        {failures["error"].fail, ignoreRankOne},
	"passed on":      {failures["error"].fail, (*mpi.Comm).Barrier},
	"killed":         {beKilled, shrinkAndCount},
	"killed ignored": {beKilled, ignoreRankOne},
	"all killed":     {beKilled, beKilled},
	"exit":           {func(*mpi.Comm) error { os.Exit(0); return nil }, shrinkAndCount},
	"killed, then all roots": {beKilled, func(world *mpi.Comm) error {
		rest, err := world.Shrink()
		if err != nil {
			return err
		}
		return mpi.Bcast(rest, []int{1}, rest.Rank())
	}},
	"killed with a lock": {func(world *mpi.Comm) error {
		w := must(mpi.AllocWin[complex128](world, 5000))
		go func() {
			for err := error(nil); err == nil; {
				err = w.Accumulate(make([]complex128, 5000), 0, 0, mpi.Sum)
			}
		}()
		return cmp.Or(w.Lock(0), errorOf(world.Agree(true)), beKilled(world))
	}, func(world *mpi.Comm) error {
		w := must(mpi.AllocWin[complex128](world, 5000))
		must(world.Agree(true))
		refused := []error{w.Lock(0), w.Put(make([]complex128, 1), 1, 0), w.Lock(1)}
		err := cmp.Or(w.Lock(0), errorOf(w.FetchAndOp(1, 0, 0, mpi.Sum)), w.Unlock(0))
		for _, refusal := range append(refused, w.Free()) {
			if err != nil || !errors.Is(refusal, mpi.ErrProcFailed) {
				return errors.Join(err, refusal, world.Abort(3))
			}
		}
		return shrinkAndCount(world)
	}},
	// Its data goes with the process, so the offer must not take a receive.
	"killed sending": {func(world *mpi.Comm) error {
		mpi.Isend(world, pattern(0, long), 0, 0)
		return cmp.Or(mpi.Ssend(world, []int{}, 0, 1), beKilled(world))
	}, func(world *mpi.Comm) error {
		if world.Rank() == 0 {
			_, err := mpi.Recv(world, []int{}, 1, 1)
			_, _ = world.Probe(1, 2)
			world.AckFailed()
			if _, found, _ := world.Iprobe(mpi.AnySource, 0); found || err != nil {
				return errors.Join(err, world.Abort(3))
			}
		}
		return shrinkAndCount(world)
	}},
}

func init() {
	programs["recover"] = func() {
		code := recoveries[os.Args[1]]
		mpi.Main(func(world *mpi.Comm) error { return either(world.Rank() == 1, code[1], code[0])(world) }, mpi.WithRecovery())
	}
}

// An ending is what one of recoveries prints and exits with, on three ranks.
type ending struct {
	program string
	status  int
	stdout  string
	once    []string // on the standard error
}

const goesOn = "mpi: the job goes on without rank 1: "

var rankEndings = []ending{
	{"error", 0, "2\n", []string{goesOn + "boom\n"}},
	{"panic", 0, "2\n", []string{goesOn + "panic: oh no", "explode"}},
	{"Goexit", 0, "2\n", []string{goesOn + "its goroutine called runtime.Goexit"}},
	{"Abort", 42, "", []string{"rank 1", "Abort with code 42"}},
	{"ignored", 1, "", []string{goesOn + "boom\n", ": rank 1: boom\n"}},
	{"passed on", 1, "", []string{goesOn + "boom\n", "without rank 0: Barrier", "without rank 2: Barrier", ": rank 1: boom\n"}},
}

func (e ending) require(t *testing.T, stdout, stderr string, status int) {
	t.Helper()
	require.Equal(t, e.status, status, stderr)
	require.Equal(t, e.stdout, stdout)
	for _, text := range e.once {
		require.Equal(t, 1, strings.Count(stderr, text), "%q in\n%s", text, stderr)
	}
}

func TestMainPrintsEachFailure(t *testing.T) {
	parallel(t)
	for _, e := range rankEndings {
		t.Run(e.program, func(t *testing.T) {
			stdout, stderr, status := child(t, []string{e.program}, programVariable+"=recover", "MPIGO_NP=3")
			e.require(t, stdout, stderr, status)
		})
	}
}

func TestLauncherOutlivesRanksAndProcesses(t *testing.T) {
	parallel(t)
	mpirun := buildMpirun(t)
	for _, transport := range []string{"shm", "tcp"} {
		for _, e := range append([]ending{
			{"killed", 0, "2\n", []string{"the job goes on"}},
			{"killed sending", 0, "2\n", []string{"the job goes on"}},
			{"killed with a lock", 0, "2\n", []string{"the job goes on"}},
			{"exit", 0, "2\n", []string{"the job goes on"}},
			{"killed ignored", 1, "", []string{"the job goes on", "rank 1: lost"}},
			{"killed, then all roots", 1, "", []string{"the job goes on", "never received its message"}},
			{"all killed", 137, "", nil},
		}, rankEndings...) {
			t.Run(transport+" "+e.program, func(t *testing.T) {
				stdout, stderr, status := mpirun.run(t, "recover", e.program, "-n", "3", "--ranks-per-process", "1", "--mca", "transports", transport)
				e.require(t, stdout, stderr, status)
			})
		}
	}
}
