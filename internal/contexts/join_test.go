package contexts

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func countSignals() (count int) {
	for range signals.Range {
		count++
	}
	return count
}

func TestJoinsOfOnePairShareASignalUntilEitherEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, cancelA := context.WithTimeout(t.Context(), time.Second)
		defer cancelA()
		b, cancelB := context.WithCancel(context.Background())
		first, second := Join(a, b), Join(a, b)
		child, cancel := context.WithCancel(first)
		defer cancel()
		require.Equal(t, first.Done(), second.Done())
		require.Equal(t, 1, countSignals())
		require.NoError(t, first.Err())

		<-child.Done()
		cancelB()
		synctest.Wait()
		require.Zero(t, countSignals())
		for _, ctx := range []context.Context{first, second, child} {
			require.Equal(t, context.DeadlineExceeded, ctx.Err())
		}
	})
}

func TestJoinIsDoneAsSoonAsEitherIs(t *testing.T) {
	for _, other := range []context.Context{context.Background(), t.Context()} {
		ctx, cancel := context.WithCancel(context.Background())
		joins := []context.Context{Join(ctx, other), Join(other, ctx), Join(ctx, ctx)}
		for range 100 { // which would never end if each level asked the next twice
			joins = append(joins, Join(other, joins[len(joins)-1]))
		}
		joins[0].Done()
		cancel()
		for _, j := range joins {
			select {
			case <-j.Done():
				require.Equal(t, context.Canceled, j.Err())
			default:
				t.Fatal("it is not done")
			}
		}
	}
}
