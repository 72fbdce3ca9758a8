//go:build linux

package shm

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/transports"
)

// allocated returns the bytes that the FIFOs of a process's segment take.
func (p *process) allocated(t *testing.T) int {
	var stat unix.Stat_t
	require.NoError(t, unix.Fstat(int(p.segment.File), &stat))
	return int(stat.Blocks)*512 - os.Getpagesize()
}

func needGrowth(t *testing.T) {
	if !growsOnUse() {
		t.Skip("this system allocates a FIFO whole")
	}
}

func TestAnArenaIsAllocatedBeforeItIsWritten(t *testing.T) {
	for _, grows := range []bool{true, false} {
		t.Run(fmt.Sprint("grows=", grows), func(t *testing.T) {
			if grows {
				needGrowth(t)
			}
			defer func(usual func() bool) { growsOnUse = usual }(growsOnUse)
			growsOnUse = func() bool { return grows }
			a, b := pair(t)
			payload, out := pattern(5000), &a.to(1).out
			g := &out.geometry
			require.Equal(t, grows, out.Usable() < g.Arena)
			for sent := len(payload); sent < 2*int(g.Arena); sent += len(payload) {
				require.NoError(t, a.to(1).Send(transports.Header{}, payload))
				<-b.arrived
				require.GreaterOrEqual(t, int(out.Usable()), min(sent, int(g.Arena)))
				require.GreaterOrEqual(t, b.allocated(t), g.sizeWith(out.Usable()))
			}
			require.Equal(t, grows, a.to(1).out.Usable() > b.to(0).out.Usable(), "the way back is unused")
		})
	}
}

func TestAnArenaThatCannotGrowLosesThePeer(t *testing.T) {
	needGrowth(t)
	a, b := pair(t)
	out := &a.to(1).out
	// Like pages without memory, these can be neither populated nor written.
	require.NoError(t, unix.Mprotect(out.memory[out.geometry.sizeWith(out.Usable()):], unix.PROT_NONE))
	done := make(chan error, 1)
	a.to(1).Stream(transports.Header{}, make([]byte, 2*firstArena), func(err error) { done <- err })
	require.ErrorContains(t, <-done, "no memory to share")
	require.ErrorContains(t, <-a.lost, "no memory to share")
	require.ErrorIs(t, <-b.lost, errEnded)
}

func TestAStepThatNeedsNoPageSucceeds(t *testing.T) { require.NoError(t, mapping{}.populate()) }
