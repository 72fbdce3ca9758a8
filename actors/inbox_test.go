package actors

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/actors/pml"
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
		f.job.Router.inboxes[0] = inbox{pml.NewLink(0, host, 1<<20), host}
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
