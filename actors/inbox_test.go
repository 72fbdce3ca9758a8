package actors

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/transports"
)

func TestAPollingRankKeepsItsTokenOnlyForItsOwnFrames(t *testing.T) {
	f := new(fixture)
	var kept [2]bool // by the frame's destination
	done := make(chan struct{})
	f.body = func(r *Rank) error {
		if r.World() != 0 {
			<-done
			return nil
		}
		defer close(done)
		host := linkHost{f.job}
		f.job.Router.inboxes[0] = inbox{pml.NewLink(0, host, 1<<20), nil, host}
		for dest := range kept {
			var recv pml.Request
			recv.Prepare(pml.Receive, nil)
			recv.Envelope.Set(pml.World, 0, 2, 0)
			to := f.job.Router.mailboxes[dest]
			to.Lock()
			to.Matcher.Post(&recv)
			to.Unlock()
			recv.Notify(func() {
				if kept[dest] = !r.box.TryLock(); !kept[dest] {
					r.Unlock()
				}
			})

			e := recv.Envelope
			e.Address(pml.Eager, dest, 0)
			r.Lock()
			_, err := (*receiver)(r).Take(0, (*transports.Header)(&e), nil)
			assert.NoError(t, err)
			assert.True(t, recv.Done())
			assert.False(t, r.box.TryLock(), "Take has returned without the token")
			r.Unlock()
		}
		return nil
	}
	f.run(t)
	require.NoError(t, f.cause)
	require.Equal(t, [2]bool{true, false}, kept)
}

// withBegunFrame runs rank 0 with its token, a link, and a posted receive of 8 bytes that accepts
// the frame e. It returns the cause of the job's failure.
func withBegunFrame(t *testing.T, body func(r *Rank, recv *pml.Request, e pml.Envelope)) error {
	f := new(fixture)
	f.body = func(r *Rank) error {
		if r.World() != 0 {
			return nil
		}
		host := linkHost{f.job}
		f.job.Router.inboxes[0] = inbox{pml.NewLink(0, host, 1<<20), nil, host}
		var recv pml.Request
		recv.Prepare(pml.Receive, make([]byte, 8))
		recv.Envelope.Set(pml.World, 0, 2, pml.AnyTag)
		var e pml.Envelope
		e.Set(pml.World, 0, 2, 7)
		e.Address(pml.Eager, 0, 6)
		r.Lock()
		defer r.Unlock()
		r.Post(&recv)
		body(r, &recv, e)
		return nil
	}
	f.run(t)
	return f.cause
}

func assertNotBegun(t *testing.T, r *Rank, e pml.Envelope) {
	t.Helper()
	if arrival := (*receiver)(r).Begin(0, (*transports.Header)(&e), 6); !assert.Nil(t, arrival) {
		arrival.End(nil) // or the rank could not end
	}
}

func TestAPollingRankMatchesItsOwnBegunFrame(t *testing.T) {
	require.NoError(t, withBegunFrame(t, func(r *Rank, recv *pml.Request, e pml.Envelope) {
		foreign, rts := e, e
		foreign.Address(pml.Eager, 1, 6)
		rts.Address(pml.RTS, 0, 0)
		assertNotBegun(t, r, foreign)
		assertNotBegun(t, r, rts)

		arrival := (*receiver)(r).Begin(0, (*transports.Header)(&e), 6)
		if !assert.NotNil(t, arrival) {
			return
		}
		link := r.job.Router.inboxes[0].Link
		arrival.Buffer().Unpack([]byte("abc"), 0)
		r.Unlock()
		r.Cancel(recv, errStep)
		r.Lock()
		assert.False(t, recv.Done(), "it has matched")
		_, ended := link.Balance()
		assert.Zero(t, ended, "the rest is on its way")

		arrival.Buffer().Unpack([]byte("def"), 3)
		arrival.End(nil)
		assert.True(t, recv.Done())
		assert.NoError(t, recv.Err)
		assert.Equal(t, []any{"abcdef\x00\x00", 7, 6}, []any{string(recv.Buf), recv.Got.Tag(), recv.Count})
		_, ended = link.Balance()
		assert.Positive(t, ended)
	}))
}

func TestABegunFrameDoesNotOvertakeOneInTheMailbox(t *testing.T) {
	require.NoError(t, withBegunFrame(t, func(r *Rank, recv *pml.Request, e pml.Envelope) {
		r.box.Deliver(&e, []byte("before"))
		assert.False(t, recv.Done(), "the token is taken, so the message waits")
		assertNotBegun(t, r, e)
		assert.Equal(t, "before", string(recv.Buf[:6]))
	}))
}

func TestTheLossOfItsSenderFailsABegunReceive(t *testing.T) {
	require.ErrorIs(t, withBegunFrame(t, func(r *Rank, recv *pml.Request, e pml.Envelope) {
		if arrival := (*receiver)(r).Begin(0, (*transports.Header)(&e), 6); assert.NotNil(t, arrival) {
			arrival.End(errStep)
			assert.True(t, recv.Done())
			assert.ErrorIs(t, recv.Err, fault.ErrAborted)
		}
	}), errStep)
}
