package stacks_test

import (
	"context"
	"os"
	"os/signal"
	"runtime/pprof"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/stacks"
)

const here = "github.com/mpigo/mpigo/internal/stacks_test."

func park(ctx context.Context)  { <-ctx.Done() }
func block(ctx context.Context) { <-ctx.Done() }

func launch(wait func()) { wait() }

func scope(label string) *stacks.Scope {
	return &stacks.Scope{Label: label, Launch: here + "launch", Park: here + "park"}
}

// start runs f with a job's label until the test ends.
func start(t *testing.T, label string, f func(context.Context)) {
	pprof.Do(t.Context(), pprof.Labels(stacks.JobLabel, label), func(ctx context.Context) { go f(ctx) })
}

func TestSurveyClassifiesTheGoroutinesOfItsJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var group sync.WaitGroup
		group.Add(1)
		defer group.Done()
		start(t, "1", park)
		start(t, "1", park)
		start(t, "1", func(context.Context) { group.Wait() })
		start(t, "11", park)
		start(t, "11", block)
		start(t, "2", func(context.Context) { launch(group.Wait) })
		synctest.Wait()

		survey := scope("1").Survey()
		require.Equal(t, []int{2, 1, 0}, []int{survey.Parked, survey.Joining, survey.Active})
		parked, quiescent := scope("1").Quiescent()
		require.True(t, quiescent)
		require.Equal(t, 2, parked)

		active := scope("11").Survey().Others
		require.Len(t, active, 1)
		for place := range active {
			require.Regexp(t, `^stacks_test\.block, at \S+/survey_test\.go:\d+$`, place)
		}
		require.Len(t, scope("2").Survey().Others, 1, "it waits for a job of its own")
	})
}

func TestWaitingForASignalIsQuiescent(t *testing.T) {
	pprof.Do(t.Context(), pprof.Labels(stacks.JobLabel, "signal"), func(ctx context.Context) {
		_, stop := signal.NotifyContext(ctx, os.Interrupt)
		t.Cleanup(stop)
	})
	require.Empty(t, scope("signal").Survey().Others)
}

func TestGoroutineThatForksAndJoinsIsNotQuiescent(t *testing.T) {
	start(t, "forks", func(ctx context.Context) {
		for ctx.Err() == nil {
			var tasks sync.WaitGroup
			tasks.Go(func() {})
			tasks.Go(func() {})
			tasks.Wait()
		}
	})
	for range 60 {
		_, quiescent := scope("forks").Quiescent()
		require.False(t, quiescent)
	}
}

func TestSharedProfileIsNeverOlderThanTheCall(t *testing.T) {
	var surveyors sync.WaitGroup
	for _, label := range []string{"a", "b", "c", "d"} {
		surveyors.Go(func() {
			for started := 1; started <= 20; started++ {
				start(t, label, block)
				seen := 0
				for _, count := range scope(label).Survey().Others {
					seen += count
				}
				assert.Equal(t, started, seen)
			}
		})
	}
	surveyors.Wait()
}
