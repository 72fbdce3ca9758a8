package mpi_test

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func TestStatsCountTheCallsOnAWindow(t *testing.T) {
	var out bytes.Buffer
	placed(4, 2, 2, mpi.WithParam("stats", "on"), mpi.WithStdout(&out)).pass(t, func(t testing.TB, c *mpi.Comm) {
		w := window[int](t, c, allocated, 1<<17)
		if c.Rank() == 0 {
			require.NoError(t, errors.Join(w.Lock(1), w.Put(make([]int, 1<<17), 1, 0), w.Unlock(1), w.Get(make([]int, 1<<14), 2, 0)))
			must(w.Swap(1, 0, 0))
		}
		require.NoError(t, errors.Join(w.FlushAll(), w.Fence(), w.Free()))
	})
	for _, row := range []string{
		"AllocWin +4 ", "Lock +1 ", "Put +1 ", "Unlock +1 ", "Get +1 ", "Swap +1 ", "FlushAll +4 ", "Fence +4 ", "Free +4 ",
		`shm +10\d{5}$`, `tcp +13\d{4}$`,
	} {
		require.Regexp(t, "(?m)^"+row, out.String())
	}
}

func TestCheckFollowsTheRequestsOfAWindow(t *testing.T) {
	for words, mistake := range map[string]func(w *mpi.Win[int], buf []int){
		"Iput at .* was never waited for":    func(w *mpi.Win[int], buf []int) { w.Iput(buf, 1, 0) },
		"Iput at .* was changed in flight":   func(w *mpi.Win[int], buf []int) { req := w.Iput(buf, 1, 0); buf[0]++; _, _ = req.Wait() },
		"Put at .* uses memory that Iget at": func(w *mpi.Win[int], buf []int) { w.Iget(buf, 1, 0); _ = w.Put(buf, 0, 0) },
		"Accumulate at .* that Iget at":      func(w *mpi.Win[int], buf []int) { w.Iget(buf, 1, 0); _ = w.Accumulate(buf, 0, 0, mpi.Sum) },
	} {
		eachJob(t, []int{2}, func(t *testing.T, j job) {
			require.Regexp(t, words, j.run(t.Context(), t, func(c *mpi.Comm) error {
				w, err := mpi.AllocWin[int](c, 1)
				if c.Rank() == 0 {
					mistake(w, []int{1})
				}
				return err
			}))
		}, checkOn)
	}
}

// races are the accesses of ranks 0 and 1 to the part of rank 1. Each pair lacks only the order that its name says.
var races = map[string]func(c *mpi.Comm, w *mpi.Win[int], ordered bool) error{
	"Fence": func(c *mpi.Comm, w *mpi.Win[int], ordered bool) (err error) {
		if c.Rank() == 0 {
			err = w.Put([]int{1}, 1, 0)
		}
		if ordered {
			err = errors.Join(err, w.Fence())
		}
		if c.Rank() == 1 {
			w.Local()[0]++
		}
		return err
	},
	"Lock": func(_ *mpi.Comm, w *mpi.Win[int], ordered bool) error {
		if !ordered {
			return errors.Join(w.Put([]int{1}, 1, 0), w.Flush(1))
		}
		return errors.Join(w.Lock(1), w.Put([]int{1}, 1, 0), w.Unlock(1))
	},
	"Flush and a flag": func(c *mpi.Comm, w *mpi.Win[int], ordered bool) error {
		if c.Rank() == 0 && !ordered {
			return errors.Join(w.Put([]int{1}, 1, 0), w.Flush(1))
		} else if c.Rank() == 0 {
			return errors.Join(w.Put([]int{1}, 1, 0), w.Flush(1), w.Accumulate([]int{1}, 1, 1, mpi.Sum))
		}
		for flag := 0; ordered && flag == 0; {
			flag = must(w.FetchAndOp(0, 1, 1, mpi.Sum))
		}
		return w.Get(make([]int, 1), 1, 0)
	},
}

func init() {
	programs["race"] = func() {
		// Ranks 0 and 1 share a process, and AllocWin maps memory for them and another. They meet
		// before and after, so that no other call of one comes between the accesses and orders them.
		name, kind, ordered, meeting := os.Args[1], os.Args[2], os.Args[3] == "ordered", make(chan int)
		meet := func() {
			select {
			case <-meeting:
			case meeting <- 0:
			}
		}
		mustRun(4, func(c *mpi.Comm) error {
			w := window[int](new(testing.T), c, kind == allocated.String(), 2)
			switch {
			case c.Rank() < 2:
				meet()
				defer meet()
				return races[name](c, w, ordered)
			case name == "Fence" && ordered:
				return w.Fence()
			}
			return nil
		}, mpi.WithLayout(1, 2))
	}
}

func TestTheRaceDetectorSeesAccessesToAWindow(t *testing.T) {
	if !underRace {
		t.Skip("it needs -race")
	}
	for name := range races {
		for _, kind := range winKinds {
			_, stderr, status := child(t, []string{name, kind.String(), "ordered"}, programVariable+"=race")
			require.Zero(t, status, "%s, %v: %s", name, kind, stderr)
			_, stderr, _ = child(t, []string{name, kind.String(), "unordered"}, programVariable+"=race")
			require.Contains(t, stderr, "DATA RACE", "%s, %v", name, kind)
		}
	}
}
