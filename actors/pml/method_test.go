package pml

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheFasterMethodIsFoundAndFollowed(t *testing.T) {
	var c methodChooser
	// uses passes a period of messages, whose sizes differ, and counts them by method.
	uses := func(perByte [2]time.Duration) (n [2]int) {
		for i := range period {
			timing := c.next()
			size := 1000 * (1 + int(timing.method))
			spent := time.Duration(size) * perByte[timing.method]
			if i == 2 || i == trialEnd-1 {
				spent += time.Second // an interruption
			}
			if timing.chooser != nil {
				timing.record(size, spent)
			}
			n[timing.method]++
		}
		return n
	}
	const trial = trialEnd - trialStart
	streamWins, readWins := [2]time.Duration{byRead: 3, byStream: 2}, [2]time.Duration{byRead: 1, byStream: 2}
	require.Equal(t, [2]int{byRead: trialStart, byStream: period - trialStart}, uses(streamWins))
	require.Equal(t, [2]int{byRead: trial, byStream: period - trial}, uses(streamWins))
	require.Equal(t, [2]int{byRead: period - trialStart, byStream: trialStart}, uses(readWins))
	require.Equal(t, [2]int{byRead: period - trial, byStream: trial}, uses(readWins))
}

func TestAStreamIsTriedOnlyIfBothRanksWait(t *testing.T) {
	const size = 8 << 10
	for _, c := range []struct {
		send, recv bool
		streams    int
	}{{true, true, trialEnd - trialStart}, {true, false, 0}, {false, true, 0}} {
		a, b := linked()
		for _, e := range []*end{a, b} {
			e.link.Route.First[0].Endpoint = copyingWire{&readingWire{wire: e.wires[0]}}
		}
		for range trialEnd {
			send := new(Request)
			send.Prepare(Send, make([]byte, size))
			send.Blocking = c.send
			send.Envelope.Address(RTS, 0, 0)
			recv := b.receive(Receive, World, 0, 0, size)
			recv.Blocking = c.recv
			a.link.SendRTS(send)
			flush(t, a, b)
			require.True(t, send.Done() && recv.Done())
			require.Equal(t, size, recv.Size)
		}
		require.Equal(t, c.streams*size, a.wires[0].streamed, c)
	}
}
