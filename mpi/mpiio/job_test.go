package mpiio_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpiio"
	"github.com/mpigo/mpigo/mpi/mpitest"
)

// These test how files take part in what a job offers: contexts, recovery, reports and checks.

var errPlanned = errors.New("failed as planned")

func TestDeadlockNamesTheCallAndTheUsersLine(t *testing.T) {
	t.Cleanup(pace.Watch.Quicken())
	eachLayout(t, func(t *testing.T, l layout, name string) {
		t.Parallel()
		var line atomic.Int64
		err := mpi.Run(t.Context(), 4, func(c *mpi.Comm) error {
			f, err := mpiio.Create(c, name)
			if err != nil || c.Rank() == 3 {
				return err
			}
			_, _, here, _ := runtime.Caller(0)
			line.Store(int64(here + 2))
			return mpiio.WriteArray(f, mpi.ViewOf([]int{1}), 0, []int{4}, []int{c.Rank()})
		}, l.option())
		require.Regexp(t, "waits in mpiio.WriteArray for rank 3, which has returned", err.Error())
		require.Regexp(t, fmt.Sprintf(`ranks 0-2: mpiio.WriteArray, collective 1 on .*, at \S+/job_test.go:%d\n`, line.Load()), err.Error())
		require.ErrorIs(t, err, mpi.ErrDeadlock)
		require.Empty(t, beside(t, name))
	})
}

func TestFileTrafficIsApartFromTheUsers(t *testing.T) {
	mpiio.SetChunkSize(t, 64)
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		got := make([]int, 1)
		wildcard := mpi.Irecv(c, got, mpi.AnySource, mpi.AnyTag)
		column, global, start := mpi.ViewOf(make([]int, 50), 50, 1), []int{50, 4}, []int{0, c.Rank()}
		require.NoError(t, mpiio.Save(c, name, column, global, start))
		f := create(t, c, name)
		background := c.Go(func() error { return errors.Join(mpiio.WriteArray(f, column, 0, global, start), f.Close()) })
		for range 20 {
			require.NoError(t, c.Barrier())
		}
		require.NoError(t, mpi.WaitAll(background))
		require.NoError(t, mpi.Send(c, []int{7}, c.Rank(), 0))
		require.NoError(t, mpi.WaitAll(wildcard))
		require.Equal(t, []int{7}, got)
	})
}

func TestCloseWaitsForTheRanksOtherGoroutines(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		f, errs := create(t, c, name), make([]error, 30)
		writers := make([]mpi.Request, len(errs))
		for i := range writers {
			writers[i] = c.Go(func() error { return mpiio.WriteAt(f, []byte{1}, int64(4*i+c.Rank())) })
		}
		runtime.Gosched()
		require.NoError(t, f.Close())
		for i, result := range mpi.WaitEach(writers) {
			errs[i] = result.Err
		}
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		data = append(data, make([]byte, 4*len(errs))...)
		for i, err := range errs {
			require.True(t, err == nil || errors.Is(err, fs.ErrClosed), err)
			require.Equal(t, err == nil, data[4*i+c.Rank()] == 1)
		}
	})
}

// A countdown is a context that calls cancel once it has been asked a number of times.
type countdown struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

// The context of rank 0, which leads its process, or of another rank there ends at the points at which rank 0
// looks at its own. Under the race detector, this also shows that no block is in use after its call.
func TestAContextEndsSaveAtAnyPoint(t *testing.T) {
	mpiio.SetChunkSize(t, 64)
	eachLayout(t, func(t *testing.T, l layout, name string) {
		for victim := range 2 {
			point := 0
			for !saveUntil(t, l, name, victim, point) {
				point += 1 + point/8
			}
			require.Greater(t, point, 8, "the context was hardly asked")
		}
	})
}

// saveUntil reports whether Save has finished before the victim's context ended.
func saveUntil(t *testing.T, l layout, name string, victim, point int) bool {
	ending, cancel := context.WithCancel(t.Context())
	defer cancel()
	counted := &countdown{Context: either(victim == 0, ending, t.Context()), cancel: cancel}
	counted.left.Store(int64(point))
	contexts := map[int]context.Context{victim: ending}
	contexts[0] = counted
	mpitest.Run(t, 8, func(t testing.TB, world *mpi.Comm) {
		c, err := world.Dup()
		require.NoError(t, err)
		column := slices.Repeat([]int{1 + point}, 6)
		saveErr := mpiio.Save(c.WithContext(contexts[c.Rank()]), name, mpi.ViewOf(column, 6, 1), []int{6, 8}, []int{0, c.Rank()})
		clear(column)
		require.True(t, saveErr == nil || errors.Is(saveErr, either(c.Rank() == victim, context.Canceled, mpi.ErrRevoked)), saveErr)

		all := make([]int, 48)
		if err := mpiio.Load(world, name, mpi.ViewOf(all, 6, 8), []int{6, 8}, []int{0, 0}); saveErr == nil || !errors.Is(err, fs.ErrNotExist) {
			require.NoError(t, err)
			require.Equal(t, slices.Repeat([]int{either(saveErr == nil, 1+point, max(all[0], 1))}, 48), all)
		}
		require.Subset(t, []string{"file"}, beside(t, name))
	}, l.option())
	return ending.Err() == nil
}

func TestAFileKeepsItsContext(t *testing.T) {
	everywhere(t, func(t testing.TB, c *mpi.Comm, name string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		f := create(t, c.WithContext(ctx), name)
		require.NoError(t, c.Barrier())
		if c.Rank() == 3 {
			cancel()
			require.ErrorIs(t, mpiio.ReadAt(f, []int{}, 0), context.Canceled)
		}
		require.ErrorIs(t, f.Close(), either(c.Rank() == 3, context.Canceled, mpi.ErrRevoked))
		onRoot(t, c, func() { require.Empty(t, beside(t, name)) })
	})
}

func TestSurvivorsKeepTheOldFileAndSaveANewOne(t *testing.T) {
	for _, victim := range []int{0, 3} {
		eachLayout(t, func(t *testing.T, l layout, name string) {
			require.NoError(t, mpi.Run(t.Context(), 4, func(world *mpi.Comm) error {
				assert.NoError(t, saveRanks(world, name, 10))
				f, err := mpiio.Create(world, name)
				assert.NoError(t, errors.Join(err, mpiio.WriteAt(f, []int{1}, 0), world.Barrier()))
				if world.Rank() == victim {
					return errPlanned
				}
				assert.ErrorIs(t, mpiio.WriteArray(f, mpi.ViewOf([]int{1}), 0, []int{4}, []int{world.Rank()}), mpi.ErrProcFailed)
				assert.ErrorIs(t, f.Close(), mpi.ErrProcFailed)
				assert.ErrorIs(t, saveRanks(world, name, 20), mpi.ErrProcFailed)
				c, err := world.Shrink()
				assert.NoError(t, err)
				assert.Len(t, beside(t, name), 1)
				old, err := loadAll[int](c, name)
				assert.Equal(t, []int{10, 11, 12, 13}, old, err)
				assert.NoError(t, saveRanks(c, name, 30))
				all, err := loadAll[int](c, name)
				assert.Equal(t, []int{30, 31, 32}, all, err)
				return nil
			}, l.option(), mpi.WithRecovery()))
		})
	}
}

func TestAFileThatIsNeverClosedLeavesNothing(t *testing.T) {
	for _, outcome := range []error{nil, errPlanned} {
		eachLayout(t, func(t *testing.T, l layout, name string) {
			require.NoError(t, os.WriteFile(name, []byte("old"), 0o600))
			require.ErrorIs(t, mpi.Run(t.Context(), 4, func(c *mpi.Comm) error {
				f, err := mpiio.Create(c, name)
				return cmp.Or(err, mpiio.WriteAt(f, []int{1}, 0), c.Barrier(), outcome)
			}, l.option()), outcome)
			requireContents(t, name, "old")
			require.Len(t, beside(t, name), 1)
			require.Zero(t, descriptorsBeside(name))
		})
	}
}

// descriptorsBeside counts those of the files in name's directory, on Linux.
func descriptorsBeside(name string) (count int) {
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, filepath.Dir(name)) {
			count++
		}
	}
	return count
}

func TestCheckFindsABufferThatIsBeingReceived(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	for call, use := range map[string]func(*mpi.Comm, *mpiio.File, []int) error{
		"mpiio.WriteAt": func(_ *mpi.Comm, f *mpiio.File, buf []int) error { return mpiio.WriteAt(f, buf, 0) },
		"mpiio.Load": func(c *mpi.Comm, _ *mpiio.File, buf []int) error {
			return mpiio.Load(c, name, mpi.ViewOf(buf), []int{1}, []int{0})
		},
	} {
		err := mpi.Run(t.Context(), 1, func(c *mpi.Comm) error {
			buf := []int{0}
			f, _ := mpiio.Create(c, name)
			mpi.Irecv(c, buf, 0, 0)
			_ = use(c, f, buf)
			return nil
		}, mpi.WithParam("check", "on"))
		require.ErrorIs(t, err, mpi.ErrBuffer)
		require.Regexp(t, call+` at \S+/job_test.go:\d+ uses memory that Irecv`, err.Error())
	}
}

func TestStatisticsHaveTheUsersCallsOnly(t *testing.T) {
	var log strings.Builder
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, mpi.Run(t.Context(), 4, func(c *mpi.Comm) error {
		f, err := mpiio.Create(c, name)
		return errors.Join(err, mpiio.WriteAt(f, []int{1}, 0), f.Close(), saveRanks(c, name, 0))
	}, mpi.WithLayout(2, 1), mpi.WithParam("stats", "on"), mpi.WithStdout(&log)))
	for _, call := range []string{"mpiio.Create", "mpiio.WriteAt", "mpiio.Close", "mpiio.Save"} {
		require.Regexp(t, call+` +4 `, log.String())
	}
	require.NotRegexp(t, "Barrier|Dup|Bcast", log.String())
}

func TestFilesWorkInASynctestBubble(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	for range 2 { // nothing of the first bubble may reach the second
		synctest.Test(t, func(t *testing.T) {
			require.NoError(t, mpi.Run(t.Context(), 3, func(c *mpi.Comm) error { return saveRanks(c, name, 0) }))
		})
	}
}

func TestIndependentCallsDoNotAllocate(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, mpi.Run(t.Context(), 1, func(c *mpi.Comm) error {
		f, err := mpiio.Create(c, name)
		buf := make([]float64, 100)
		assert.Zero(t, testing.AllocsPerRun(100, func() { err = cmp.Or(err, mpiio.WriteAt(f, buf, 8), mpiio.ReadAt(f, buf, 8)) }))
		return err
	}))
}

func TestManyRanksCostOneDescriptorAndAConstantEach(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	bytesForEach := func(side int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		require.NoError(t, mpi.Run(t.Context(), side*side, func(c *mpi.Comm) error {
			own, global, start := []int{c.Rank(), c.Rank()}, []int{2 * side, side}, []int{c.Rank() / side * 2, c.Rank() % side}
			f, err := mpiio.Create(c, name)
			if c.Rank() == 0 {
				assert.LessOrEqual(t, descriptorsBeside(name), 1)
			}
			_, orderedErr := mpiio.WriteOrdered(f, own, 0)
			got := make([]int, 2)
			err = errors.Join(err, orderedErr, f.Close(),
				mpiio.Save(c, name, mpi.ViewOf(own, 2, 1), global, start), mpiio.Load(c, name, mpi.ViewOf(got, 2, 1), global, start))
			assert.Equal(t, own, got)
			return err
		}))
		runtime.ReadMemStats(&after)
		return (after.TotalAlloc - before.TotalAlloc) / uint64(side*side)
	}
	few, many := bytesForEach(16), bytesForEach(*manySide)
	t.Logf("%d and %d bytes for each rank", few, many)
	require.Less(t, many, 2*few)
}

var manySide = flag.Int("side", 64, "the square root of the number of ranks in the test of many")

func TestAnIndependentCallSaysWhyAnotherRankHasGivenTheFileUp(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, mpi.Run(t.Context(), 3, func(c *mpi.Comm) error {
		f, err := mpiio.Create(c, name)
		if err = cmp.Or(err, c.Barrier()); err != nil || c.Rank() == 2 {
			return cmp.Or(err, errPlanned)
		}
		if c.Rank() == 0 {
			assert.ErrorIs(t, f.Close(), mpi.ErrProcFailed)
		}
		if _, err = c.Shrink(); c.Rank() == 1 {
			_, sizeErr := f.Size()
			assert.ErrorIs(t, sizeErr, mpi.ErrProcFailed)
			assert.ErrorIs(t, mpiio.ReadAt(f, []int{0}, 0), mpi.ErrProcFailed)
			assert.ErrorIs(t, mpiio.WriteAt(f, []int{0}, 0), mpi.ErrProcFailed)
		}
		return err
	}, mpi.WithRecovery()))
}

// A cleanup refers to the job, and so keeps all its memory until it has run.
func TestAClosedFileLeavesNoCleanup(t *testing.T) {
	const files = 100
	queued := func() uint64 {
		runtime.GC()
		runtime.GC()
		sample := []metrics.Sample{{Name: "/gc/cleanups/queued:cleanups"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	before := queued()
	require.NoError(t, mpi.Run(t.Context(), 2, func(c *mpi.Comm) error {
		for i := range files {
			f, err := mpiio.Open(c, os.DevNull)
			if err = cmp.Or(err, c.Barrier()); err == nil && i%2 == 0 {
				err = f.Close()
			}
			f.Discard()
			if err != nil {
				return err
			}
		}
		return nil
	}))
	require.Less(t, queued()-before, uint64(files/4))
}
