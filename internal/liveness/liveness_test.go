package liveness

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

const timeout = time.Minute

func TestAfterFuncCallsOnceUnlessStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		early, late := AfterFunc(timeout, func() { calls.Add(10) }), AfterFunc(timeout, func() { calls.Add(1) })
		time.Sleep(timeout - time.Second)
		require.Zero(t, calls.Load())
		require.True(t, early())
		require.False(t, early())
		time.Sleep(2 * time.Second)
		require.EqualValues(t, 1, calls.Load())
		time.Sleep(2 * timeout)
		require.False(t, late())
		require.EqualValues(t, 1, calls.Load())
	})
}

func TestWithTimeoutHasACauseAndNoDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause := errors.New("too late")
		ctx, cancel := WithTimeout(t.Context(), timeout, cause)
		defer cancel()
		_, hasDeadline := ctx.Deadline()
		require.False(t, hasDeadline)
		<-ctx.Done()
		require.Same(t, cause, context.Cause(ctx))
	})
}

func TestWithinLeavesNoDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		read := func() error {
			_, err := ours.Read(make([]byte, 1))
			return err
		}
		require.ErrorIs(t, Within(ours, timeout, read), os.ErrDeadlineExceeded)
		time.AfterFunc(2*timeout, func() { _, _ = theirs.Write([]byte{0}) })
		require.NoError(t, Within(ours, timeout, func() error { return nil }))
		require.NoError(t, read())
	})
}

func TestReaderCountsOnlyWhileItWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, w := io.Pipe()
		r := NewReader(source)
		for range 2 {
			require.Equal(t, []int{0, 0}, []int{r.Tick(), r.Tick()})
			go func() { _, _ = r.Read(make([]byte, 1)) }()
			synctest.Wait()
			require.Equal(t, []int{1, 2}, []int{r.Tick(), r.Tick()})
			_, _ = w.Write([]byte{0})
			synctest.Wait()
		}
	})
}
