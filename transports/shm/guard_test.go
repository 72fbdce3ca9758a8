//go:build linux

package shm

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/internal/memory"
)

const childBuffer = 16 * maxPiece

// obey has a child take the steps of a transfer one by one. Each command has a number for an answer.
func obey(t *testing.T, p *process, parent *peer, in io.Reader, out *json.Encoder) {
	buffer := pattern(childBuffer)
	address, commands := pinned(t, buffer), json.NewDecoder(in)
	var piece uint64
	for command := ""; commands.Decode(&command) == nil; {
		var answer uint64
		var yes bool
		switch command {
		case "address":
			answer = address
		case "claim":
			parent.writer.mu.Lock()
			piece, yes = parent.out.transfer.claimWrite()
		case "write":
			parent.writePiece(piece)
			yes = parent.writer.enabled.Load()
			parent.writer.mu.Unlock()
		case "help":
			yes = parent.writeNext()
		case "receive":
			yes = parent.beginTransfer(buffer, 0)
		case "poll":
			go func() {
				for len(p.lost) == 0 {
					p.Poll()
				}
			}()
		}
		if yes {
			answer = 1
		}
		require.NoError(t, out.Encode(answer))
	}
}

func (c *child) ask(t *testing.T, command string) (answer uint64) {
	require.NoError(t, json.NewEncoder(c.in).Encode(command))
	require.NoError(t, c.out.Decode(&answer))
	return answer
}

// commanded returns a child that obeys, and the address of its buffer.
func commanded(t *testing.T, role string, timeout time.Duration) (*process, *child, uint64) {
	c := spawn(t, role, nil)
	p := openProcess(t, 0, 2, timeout)
	c.join(t, p)
	needTransfers(t, p.to(1))
	return p, c, c.ask(t, "address")
}

// claimed returns the buffer of a transfer of which the child has claimed a piece.
func (c *child) claimed(t *testing.T, p *process, address uint64) []byte {
	dst := make([]byte, minShared)
	require.True(t, p.to(1).beginTransfer(dst, address))
	require.NotZero(t, c.ask(t, "claim"))
	return dst
}

func zero(b []byte) bool { return slices.Max(b) == 0 }

func TestStoppedWriterIsRevoked(t *testing.T) {
	p, c, address := commanded(t, "commanded", never)
	dst, want := c.claimed(t, p, address), pattern(minShared)
	c.stop(t)
	require.NoError(t, finish(p.to(1), dst, address))
	require.True(t, bytes.Equal(want, dst))
	clear(dst)

	// Another copy must not open the guard again.
	other := make([]byte, minShared)
	require.NoError(t, p.to(1).ReadMemory(other, address))
	require.True(t, bytes.Equal(want, other))
	clear(other)

	require.NoError(t, c.Process.Signal(syscall.SIGCONT))
	require.NotZero(t, c.ask(t, "write"), "a revoked writer goes on helping")
	require.True(t, zero(dst) && zero(other))

	dst = c.claimed(t, p, address)
	c.ask(t, "write")
	require.False(t, zero(dst))
	require.NoError(t, finish(p.to(1), dst, address))
}

func TestRevokedWriterStaysRevokedAfterClose(t *testing.T) {
	t.Parallel()
	p, c, address := commanded(t, "commanded", brief)
	dst := c.claimed(t, p, address)
	c.stop(t)
	require.NoError(t, finish(p.to(1), dst, address))
	clear(dst)
	require.Error(t, <-p.lost)
	require.NoError(t, p.Close())
	require.NoError(t, c.Process.Signal(syscall.SIGCONT))
	c.ask(t, "write")
	require.True(t, zero(dst))
}

func TestKilledWriterEndsTheWait(t *testing.T) {
	for _, reaped := range []bool{false, true} {
		p, c, address := commanded(t, "commanded", never)
		dst, done := c.claimed(t, p, address), make(chan error)
		go func() { done <- finish(p.to(1), dst, address) }()
		eventually(t, p.reader.stalled.Load)
		require.NoError(t, c.Process.Kill())
		if reaped {
			_ = c.Wait()
		}
		require.Error(t, <-done)
		require.ErrorIs(t, <-p.lost, errEnded)
	}
}

// The child is a real poller here. Rounds go on until enough stops have hit a claimed piece.
func TestPollingWriterIsStoppedAndContinued(t *testing.T) {
	p, c, address := commanded(t, "commanded", never)
	c.ask(t, "poll")
	from, want, dst := p.to(1), pattern(childBuffer), make([]byte, childBuffer)
	for revoked := 0; revoked < 3; {
		require.True(t, from.beginTransfer(dst, address))
		for from.in.transfer.open() && sendersPieces(from.in.transfer.claims.Load()) == 0 {
			from.remoteBit.set()
			runtime.Gosched()
		}
		c.stop(t)
		require.NoError(t, finish(from, dst, address))
		if from.in.transfer.beingWritten() {
			revoked++
		}
		require.True(t, bytes.Equal(want, dst))
		clear(dst)
		require.NoError(t, c.Process.Signal(syscall.SIGCONT))
		eventually(t, func() bool { return !from.in.transfer.beingWritten() })
		require.True(t, zero(dst))
	}
}

// trapLastPage has whoever first touches the last page of b wait in the kernel, until the
// returned userfaultfd is closed. A read of that returns when somebody has.
func trapLastPage(t *testing.T, b []byte) *os.File {
	const api, ioctlAPI, ioctlRegister, modeMissing = 0xaa, 0xc018aa3f, 0xc020aa00, 1
	fd, _, errno := unix.Syscall(unix.SYS_USERFAULTFD, unix.O_CLOEXEC, 0, 0)
	if errno != 0 {
		t.Skipf("this system grants no userfaultfd: %v", errno)
	}
	trap, page := os.NewFile(fd, "userfaultfd"), os.Getpagesize()
	t.Cleanup(func() { _ = trap.Close() })
	ioctl := func(request uintptr, argument [4]uint64) {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(unsafe.Pointer(&argument)))
		require.Zero(t, errno)
	}
	ioctl(ioctlAPI, [4]uint64{api})
	ioctl(ioctlRegister, [4]uint64{uint64(memory.Address(b[len(b)-page:])), uint64(page), modeMissing})
	return trap
}

// The guard cannot fail a call that has begun, so neither a stop signal nor a loss may end the wait.
func TestWriterStoppedInsideItsSystemCall(t *testing.T) {
	p, c, address := commanded(t, "commanded", never)
	dst, err := unix.Mmap(-1, 0, 2*maxPiece, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	require.NoError(t, err)
	defer mapping(dst).unmap()
	from, trap, done := p.to(1), trapLastPage(t, dst), make(chan error)
	require.True(t, from.beginTransfer(dst, address))
	require.NoError(t, json.NewEncoder(c.in).Encode("help"))
	_, err = trap.Read(make([]byte, 32))
	require.NoError(t, err)

	require.NoError(t, c.Process.Signal(syscall.SIGSTOP))
	go func() { done <- finish(from, dst, address) }()
	from.stop(errRecord)
	require.ErrorIs(t, <-p.lost, errRecord)
	require.False(t, from.halted())
	require.True(t, p.reader.stalled.Load())

	require.NoError(t, trap.Close())
	require.NoError(t, <-done)
	require.True(t, bytes.Equal(pattern(len(dst)), dst))
	clear(dst)
	require.NoError(t, c.Process.Signal(syscall.SIGCONT))
	var helped uint64
	require.NoError(t, c.out.Decode(&helped))
	require.True(t, zero(dst))
}

// This process plays the one that has been given the dead sender's ID, and never stops.
func TestReusedProcessIDDoesNotProlongTheWait(t *testing.T) {
	p, c, address := commanded(t, "commanded", never)
	dst := c.claimed(t, p, address)
	p.to(1).memory.pid = os.Getpid()
	require.False(t, p.to(1).halted())
	require.NoError(t, c.Process.Kill())
	require.Error(t, finish(p.to(1), dst, address))
}

func TestUnreadableWriterIsNotTakenForDead(t *testing.T) {
	p, c, address := commanded(t, "commanded", never)
	dst := c.claimed(t, p, address)
	p.to(1).memory.cookie = 8 // which is not mapped
	require.False(t, p.to(1).halted())
	c.ask(t, "write")
	require.Error(t, finish(p.to(1), dst, address))
}

func TestDeniedWriterStopsTrying(t *testing.T) {
	p, c, address := commanded(t, "unwriting", never)
	for _, tries := range []uint64{1, 0} {
		dst := make([]byte, childBuffer)
		require.True(t, p.to(1).beginTransfer(dst, address))
		require.Equal(t, tries, c.ask(t, "help"))
		require.NoError(t, finish(p.to(1), dst, address))
		require.True(t, bytes.Equal(pattern(childBuffer), dst))
	}
}

// This process plays the one that has been given the dead receiver's ID.
func TestNoWriteReachesAReusedProcessID(t *testing.T) {
	p, c, _ := commanded(t, "commanded", never)
	require.NotZero(t, c.ask(t, "receive"))
	w := &p.to(1).writer
	w.mu.Lock() // as for a piece, which keeps the mapping
	defer w.mu.Unlock()
	src, dst := pattern(100), make([]byte, 100)
	write := func() error {
		return p.to(1).out.transfer.guard.write(os.Getpid(), pinned(t, src), pinned(t, dst), 100)
	}
	require.NoError(t, write())
	require.Equal(t, src, dst)
	clear(dst)

	require.NoError(t, c.Process.Kill())
	_ = c.Wait()
	require.ErrorIs(t, write(), unix.EFAULT)
	require.True(t, zero(dst))
}
