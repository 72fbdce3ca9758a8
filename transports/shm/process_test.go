//go:build linux

package shm

import (
	"bytes"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/abstract"
	"github.com/mpigo/mpigo/transports"
)

// echo streams to a child and back, while neither polls.
func echo(t *testing.T, role string) report {
	p := openProcess(t, 0, 2, never)
	p.placed = func(h transports.Header, _ error) { p.arrived <- h }
	r := spawn(t, role, nil).join(t, p)
	require.Empty(t, r.Declined)
	data := bytes.Repeat([]byte("thirteen long"), 300_000)
	p.to(1).Stream(transports.Header{uint64(len(data))}, data, func(error) {})
	<-p.arrived
	require.True(t, bytes.Equal(data, p.buffer))
	return r
}

func TestDeniedSingleCopyFallsBack(t *testing.T) {
	if !echo(t, "plain").ReadsMemory {
		t.Log("this system denies process_vm_readv even without a filter, so that was the fallback")
		return
	}
	require.False(t, echo(t, "denied").ReadsMemory)
}

func TestOtherNetworkNamespaceDeclinesBoth(t *testing.T) {
	p := openProcess(t, 0, 2, never)
	r := spawn(t, "plain", &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
	}).join(t, p)
	require.Contains(t, r.Declined, "out of reach")
	require.ErrorContains(t, p.reach.Declined[1], "out of reach")
}

func TestLimitsOfOneSideDeclineBoth(t *testing.T) {
	for role, reason := range map[string]string{"cramped": "no memory to share", "narrow": "no memory to share: mmap", "confined": "out of reach"} {
		p := openProcess(t, 0, 2, never)
		require.Contains(t, spawn(t, role, nil).join(t, p).Declined, reason)
		require.ErrorContains(t, p.reach.Declined[1], reason)
	}
}

// The call that waits is the one with which a module tries its own socket.
func TestCallThatCannotBeTakenEndsTheJob(t *testing.T) {
	var err string
	require.NoError(t, spawn(t, "deaf", nil).out.Decode(&err))
	require.Contains(t, err, "shm: cannot take a peer's call")
}

func TestLackOfMemoryIsNamedOnBothSides(t *testing.T) {
	p, c := openProcess(t, 0, 2, never), spawn(t, "starved", nil)
	c.wire(t, p)
	require.NoError(t, p.to(1).Send(transports.Header{}, nil))
	require.ErrorContains(t, <-p.lost, "no memory to share")
	var r report
	require.NoError(t, c.out.Decode(&r))
	require.Contains(t, r.Declined, "no memory to share")
}

// firstUseBy returns how it went for a child that is the first to use the pair.
func firstUseBy(t *testing.T, c *child, p *process) (r report) {
	c.wire(t, p)
	require.NoError(t, c.out.Decode(&r))
	return r
}

func TestFirstUseWaitsOutAShortageOfDescriptors(t *testing.T) {
	require.Empty(t, firstUseBy(t, spawn(t, "short", nil), openProcess(t, 0, 2, never)).Declined)
}

func TestPeerMayChangeItsUserBeforeItsFirstUse(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can change its user")
	}
	require.Empty(t, firstUseBy(t, spawn(t, "demoted", nil), openProcess(t, 0, 2, never)).Declined)
}

func TestTooManyDescriptorsInFlightAreNamedOnBothSides(t *testing.T) {
	// The limit binds root too, if that is only the root of a namespace.
	c := spawn(t, "jammed", &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}})
	p := openProcess(t, 0, 2, never)
	require.Contains(t, firstUseBy(t, c, p).Declined, abstract.ErrInFlight.Error())
	require.ErrorContains(t, <-p.lost, abstract.ErrInFlight.Error())
}

func TestPeerThatStopsBeforeItsFirstUseIsLost(t *testing.T) {
	t.Parallel()
	c := spawn(t, "brief", nil)
	p := openProcess(t, 0, 2, brief)
	c.wire(t, p)
	c.stop(t)
	require.NoError(t, p.to(1).Send(transports.Header{}, nil))
	require.ErrorContains(t, <-p.lost, "silent")
}

func TestPeerThatComputesIsAttachedAfterTheTimeout(t *testing.T) {
	t.Parallel()
	c := spawn(t, "busy", nil)
	require.Empty(t, c.join(t, openProcess(t, 0, 2, brief)).Declined)
}

func TestKilledPeerIsLost(t *testing.T) {
	p, c := openProcess(t, 0, 2, never), spawn(t, "plain", nil)
	c.join(t, p)
	require.NoError(t, c.Process.Kill())
	require.ErrorIs(t, <-p.lost, errEnded)
}

func TestSilentPeerIsLost(t *testing.T) {
	t.Parallel()
	c := spawn(t, "brief", nil)
	p := openProcess(t, 0, 2, brief)
	c.join(t, p)
	c.stop(t)
	done := make(chan error, 1)
	p.to(1).Stream(transports.Header{}, make([]byte, transports.MaxStream), func(err error) { done <- err })
	require.ErrorContains(t, <-p.lost, "silent")
	require.ErrorContains(t, <-done, "silent")
}

func TestStoppedJobSurvives(t *testing.T) {
	t.Parallel()
	c := spawn(t, "job", nil)
	var lost int
	require.NoError(t, c.out.Decode(&lost))
	c.stop(t)
	time.Sleep(brief * 3 / 2)
	require.NoError(t, c.Process.Signal(syscall.SIGCONT))
	time.Sleep(brief / 2) // in which a loss would be noticed
	require.NoError(t, c.in.Close())
	require.NoError(t, c.out.Decode(&lost))
	require.Zero(t, lost)
}

func (c *child) stop(t *testing.T) {
	require.NoError(t, c.Process.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(c.Process.Pid, nil, syscall.WUNTRACED, nil)
	require.NoError(t, err)
}
