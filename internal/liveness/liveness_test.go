package liveness

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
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

// silentAfter returns for how long d has to tick until its peer is silent.
func silentAfter(d *Detector, alive func() bool) time.Duration {
	start := time.Now()
	for range time.Tick(timeout / Ticks) {
		if d.Tick(alive()) {
			break
		}
	}
	return time.Since(start)
}

func TestAPeerIsSilentWithinTheTimeoutOfItsLastSign(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tick = timeout / Ticks
		never := func() bool { return false }
		require.Equal(t, 3*tick, silentAfter(&Detector{Limit: 3}, never))

		var d Detector
		require.Equal(t, MaxMissed*tick, silentAfter(&d, never))
		require.True(t, d.Tick(false), "it stays silent")
		require.False(t, d.Tick(true), "until there is evidence")

		// Just after a tick is the worst time to fall silent.
		const interval = 7 * tick
		go func() {
			time.Sleep(time.Nanosecond)
			for range 5 {
				time.Sleep(interval)
				d.Heard()
			}
		}()
		require.Equal(t, 5*interval+timeout-tick, silentAfter(&d, never))
	})
}

func TestOnlyAReadThatWaitsIsSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source, w := io.Pipe()
		r := Reader{Source: source}
		for range 2 {
			time.AfterFunc(3*timeout+time.Nanosecond, func() { _, _ = r.Read(make([]byte, 1)) })
			require.Equal(t, 4*timeout-timeout/Ticks, silentAfter(new(Detector), r.Alive))
			_, _ = w.Write([]byte{0})
			synctest.Wait()
		}
	})
}

func TestAPeerThatComputesIsNotSilent(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells another process's use of the processor")
	}
	d := Detector{Limit: 1, CPU: CPUClock{PID: os.Getpid()}}
	for range 3 {
		for start := cpuTime(d.CPU.PID); cpuTime(d.CPU.PID) == start; {
			continue
		}
		require.False(t, d.Tick(false))
	}
}
