//go:build linux

package shm

import (
	"context"
	"io"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/handshake"
	"github.com/mpigo/mpigo/transports"
)

func TestDeclinedUnasked(t *testing.T) {
	job, procs := openJob(t, 4, never)
	procs[1].Host, procs[2].Cards, procs[3].Cards = "there", nil, [][]byte{{1}}
	job[0].add(t, procs)
	for i, reason := range []string{"this process", "another host", "no shared memory", "malformed"} {
		require.ErrorContains(t, job[0].reach.Declined[i], reason)
	}
}

// Only one side has the wrong name, so the other must find out from it.
func TestUnreachableSocketDeclinesBoth(t *testing.T) {
	for misled := range 2 {
		job, procs := openJob(t, 2, never)
		gone := openProcess(t, 1-misled, 2, never)
		require.NoError(t, gone.Close())
		wrong := slices.Clone(procs)
		wrong[1-misled] = gone.proc()
		var all sync.WaitGroup
		all.Go(func() { job[misled].add(t, wrong) })
		job[1-misled].add(t, procs)
		all.Wait()
		require.ErrorContains(t, job[misled].reach.Declined[1-misled], "out of reach")
		require.Error(t, job[1-misled].reach.Declined[misled])
	}
}

func TestFailureToAttachDeclinesBoth(t *testing.T) {
	for failing := range 2 {
		job, procs := openJob(t, 2, never)
		job[failing].config.Processes = 1 // so that any offer has too many FIFOs
		connect(t, job, procs)
		require.ErrorIs(t, job[failing].reach.Declined[1-failing], errOffer)
		require.ErrorContains(t, job[1-failing].reach.Declined[failing], "the peer cannot attach: "+errOffer.Error())
	}
}

func TestStrangersGetNothing(t *testing.T) {
	job, procs := openJob(t, 2, never)
	var all sync.WaitGroup
	all.Go(func() { job[1].add(t, procs) })
	dial := func() *net.UnixConn {
		conn, err := job[1].card.dial(t.Context())
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	dropped := func(conn net.Conn) {
		got, _ := io.ReadAll(conn)
		require.Empty(t, got)
	}
	mute, babbler, outsider := dial(), dial(), dial()
	_, err := babbler.Write(make([]byte, 100))
	require.NoError(t, err)
	dropped(babbler)
	_, err = handshake.Credentials{Secret: []byte("another job's"), Purpose: "shm", Timeout: never}.Dial(dial())
	require.ErrorIs(t, err, handshake.ErrStranger)
	_, err = handshake.Credentials{Secret: job[1].config.Secret, Purpose: "shm", Index: 7, Timeout: never}.Dial(outsider)
	require.NoError(t, err)
	dropped(outsider)

	job[0].add(t, procs)
	all.Wait()
	dropped(mute)
	greet(t, job[0], job[1])
}

func TestAbsentPeerIsDeclinedAtTheTimeout(t *testing.T) {
	for present := range 2 {
		job, procs := openJob(t, 2, 50*time.Millisecond)
		job[present].add(t, procs)
		require.Error(t, job[present].reach.Declined[1-present])
	}
}

func TestWireUpCanBeInterrupted(t *testing.T) {
	for present := range 2 {
		job, procs := openJob(t, 2, never)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		_, err := job[present].AddProcs(ctx, procs)
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)

		job, procs = openJob(t, 2, never)
		time.AfterFunc(10*time.Millisecond, func() { _ = job[present].Close() })
		_, err = job[present].AddProcs(t.Context(), procs)
		require.ErrorIs(t, err, errClosed)
	}
}

func TestManyProcessesAndAddingTwice(t *testing.T) {
	const n = 2*maxCalls + 4
	job, procs := openJob(t, n, never)
	connect(t, job, procs)
	for _, from := range job {
		first := from.reach
		from.add(t, procs)
		for i, to := range job {
			if from != to {
				require.Same(t, first.Endpoints[i], from.reach.Endpoints[i])
				greet(t, from, to)
			}
		}
	}
}

func TestSegmentMustBeSealedAndWhole(t *testing.T) {
	s, err := newSegment()
	require.NoError(t, err)
	defer s.close()
	require.ErrorContains(t, s.check(0), "not sealed")
	require.NoError(t, s.complete(2))
	require.NoError(t, s.check(2))
	require.ErrorContains(t, s.check(3), "bytes instead of")
}

func FuzzCardAndOffer(f *testing.F) {
	f.Add(make([]byte, len(card{})))
	f.Add(append([]byte{3, 0, 0, 0, 2}, make([]byte, 19)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := parseCard([][]byte{data}); err == nil {
			require.Equal(t, data, c[:])
		}
		const processes = 1024
		if o, err := parseOffer(data, processes); err == nil {
			g := geometryFor(int(o.Senders))
			require.LessOrEqual(t, g.offset(int(o.FIFO)+1), g.offset(int(o.Senders)))
			require.GreaterOrEqual(t, g.frameSize, geometryFor(processes-1).frameSize)
			require.GreaterOrEqual(t, int(g.frameSize), transports.MinEagerLimit)
		}
	})
}
