package pml

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheFasterMethodIsFoundAndFollowed(t *testing.T) {
	var c methodChooser
	now := time.Unix(1, 0)
	// uses passes a period of messages, whose sizes differ, and counts them by method. They all start at
	// once. The reads then arrive one after the other, and so do the streams.
	uses := func(perByte [2]time.Duration) (n [2]int) {
		for range period / trialEnd {
			var started [2][]fetchTiming
			for range trialEnd {
				timing := c.next(func() time.Time { return now })
				started[timing.method] = append(started[timing.method], timing)
			}
			for method, timings := range started {
				for i, timing := range timings {
					size := 1000 * (1 + method)
					now = now.Add(time.Duration(size) * perByte[method])
					if i == 2 {
						now = now.Add(time.Second) // an interruption
					}
					if timing.chooser != nil {
						timing.record(size, now)
					}
					n[method]++
				}
			}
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
	for name, c := range map[string]struct {
		send, recv, later, another bool
		streams                    int
	}{
		"both":                             {send: true, recv: true, streams: trialEnd - trialStart},
		"only the sender":                  {send: true},
		"only the receiver":                {recv: true},
		"the sender begins to later":       {recv: true, later: true, streams: trialEnd - trialStart},
		"the sender does for another send": {recv: true, another: true},
	} {
		a, b := linked()
		for _, e := range []*end{a, b} {
			e.link.Route.First[0].Endpoint = copyingWire{&readingWire{wire: e.wires[0]}}
		}
		start := func(tag int, awaited bool) *Request {
			send := new(Request)
			send.Prepare(Send, make([]byte, size))
			send.Awaited = awaited
			send.Envelope.Set(World, 0, 0, tag)
			send.Envelope.Address(RTS, 0, 0)
			a.link.SendRTS(send)
			return send
		}
		for range trialEnd {
			recv := b.receive(Receive, World, 0, 0, size)
			recv.Awaited = c.recv
			send := start(0, c.send)
			if c.later {
				a.link.Await(send)
			}
			if c.another {
				a.link.Await(start(1, false))
			}
			flush(t, a, b)
			require.True(t, send.Done() && recv.Done(), name)
			require.Equal(t, size, recv.Size, name)
		}
		a.link.Lost(errors.New("the test is over")) // which unpins the sends that are left
		require.Equal(t, c.streams*size, a.wires[0].streamed, name)
	}
}
