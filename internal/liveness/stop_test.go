//go:build unix

package liveness

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/pace"
)

func TestAStopDoesNotCount(t *testing.T) {
	const variable = "LIVENESS_TEST_CHILD"
	brief := pace.Brief(2 * time.Second)
	if os.Getenv(variable) != "" {
		continued := make(chan os.Signal, 1)
		signal.Notify(continued, syscall.SIGCONT)
		ours, cancel := WithTimeout(t.Context(), brief, nil)
		defer cancel()
		clock, cancel := context.WithTimeout(t.Context(), brief+time.Millisecond)
		defer cancel()
		require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGSTOP))
		<-continued
		<-clock.Done()
		require.NoError(t, ours.Err())
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env, child.Stdout = append(child.Environ(), variable+"=1"), t.Output()
	require.NoError(t, child.Start())
	_, err := syscall.Wait4(child.Process.Pid, nil, syscall.WUNTRACED, nil)
	require.NoError(t, err)
	time.Sleep(brief)
	require.NoError(t, child.Process.Signal(syscall.SIGCONT))
	require.NoError(t, child.Wait())
}
