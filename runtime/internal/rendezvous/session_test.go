package rendezvous

import (
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

// A fakePeer keeps what the session sends.
type fakePeer struct {
	session *session
	member  *member
	last    message
	hungUp  bool
}

func (p *fakePeer) send(encoded []byte) { p.last, _ = newDecoder(bytes.NewReader(encoded)).next() }
func (p *fakePeer) hangUp()             { p.hungUp = true }
func (p *fakePeer) say(m message)       { p.session.receive(p.member, m) }

func arrive(s *session, process int, host string) *fakePeer {
	p := &fakePeer{session: s}
	p.member = s.greet(p, (&Config{Process: process, Processes: len(s.members), Host: host}).hello())
	return p
}

// answer has each peer answer its latest ping.
func answer(peers ...*fakePeer) {
	for _, p := range peers {
		p.say(message{Kind: pong, Serial: p.last.Serial})
	}
}

func TestJobDoesNotStartWithAProcessThatHasVanished(t *testing.T) {
	s := newSession("job", 3)
	zero, vanished, two := arrive(s, 0, "a"), arrive(s, 1, "b"), arrive(s, 2, "c")
	restarted := arrive(s, 1, "d")
	for range pings + 1 {
		answer(zero, two)
		require.False(t, s.started || vanished.hungUp)
		s.tick()
	}
	require.True(t, vanished.hungUp)
	s.lose(vanished.member, io.EOF)
	answer(zero, two, restarted)
	for _, p := range []*fakePeer{zero, two, restarted} {
		require.Equal(t, message{Kind: start, Job: "job"}, p.last)
	}
}

func TestOnlyAFreshAnswerRefusesARival(t *testing.T) {
	s := newSession("job", 3)
	holder := arrive(s, 1, "a")
	s.tick()
	stale := message{Kind: pong, Serial: holder.last.Serial}
	first, second := arrive(s, 1, "b"), arrive(s, 1, "c")
	holder.say(stale)
	require.Zero(t, first.last)

	s.lose(holder.member, io.EOF)
	answer(first)
	require.Equal(t, "process 1 on c was refused: its number was given twice, and process 1 on b has joined already", second.last.Reason)
}

func TestRivalThatGivesUpLeavesTheHolder(t *testing.T) {
	s := newSession("job", 2)
	holder, rival := arrive(s, 1, "a"), arrive(s, 1, "b")
	rival.say(message{Kind: leave, Expired: true})
	require.Equal(t, "process 1 on a has the same number, and does not answer", rival.last.Reason)
	answer(arrive(s, 0, "c"), holder)
	require.True(t, s.started)
}

func TestThoseWhoGiveUpAreToldWhomTheyWaitedFor(t *testing.T) {
	s := newSession("job", 8)
	zero, one, two := arrive(s, 0, "a"), arrive(s, 1, "b"), arrive(s, 2, "c")
	arrive(s, 6, "d")
	expired := message{Kind: leave, Reason: "too late", Expired: true}
	one.say(expired)
	require.Equal(t, "processes 3-5,7 never came", one.last.Reason)
	require.Zero(t, two.last)

	s.greet(new(fakePeer), message{Kind: hello, Process: 3, Host: "e"})
	zero.say(expired)
	require.Regexp(t, "^processes 3-5,7 never came; process 1 came and left; process 3 on e was refused: it speaks version 0", zero.last.Reason)
	require.Equal(t, zero.last.Reason+"; process 0 on a has left: too late", two.last.Reason)
}

func TestProcessThatHoldsUpAFenceIsNamed(t *testing.T) {
	s := newSession("job", 3)
	zero, one, two := arrive(s, 0, "a"), arrive(s, 1, "b"), arrive(s, 2, "c")
	answer(zero, one, two)
	zero.say(message{Kind: fence})
	two.say(message{Kind: fence})
	two.say(message{Kind: leave, Reason: "too late", Expired: true})
	require.Equal(t, "process 1 stopped answering", two.last.Reason)
	require.Equal(t, "process 1 stopped answering; process 2 on c has left: too late", zero.last.Reason)
}

func TestLossAfterTheStartFreesTheAddress(t *testing.T) {
	s := newSession("job", 2)
	zero, one := arrive(s, 0, "a"), arrive(s, 1, "b")
	answer(zero, one)
	restarted := arrive(s, 1, "c")
	var toldBefore kind
	s.stopListening = func() { toldBefore = zero.last.Kind }
	s.lose(one.member, io.EOF)
	require.Equal(t, start, toldBefore)
	require.Equal(t, message{Kind: end, Reason: "lost process 1 on b: EOF", Lost: true}, zero.last)
	require.True(t, restarted.hungUp)
	require.Zero(t, restarted.last)
}

// Whatever a process that knows the secret sends, process 0 does not panic.
func FuzzSession(f *testing.F) {
	f.Add([]byte(`{"Kind":"hello","Version":1,"Process":1,"Processes":2}
{"Kind":"pong","Serial":1}
{"Kind":"fence","Records":[{"Process":9,"Key":"k","Value":"AA=="}]}
{"Kind":"leave"}`))
	f.Add([]byte(`{"Kind":"hello","Version":1,"Process":-1,"Processes":2}`))
	f.Fuzz(func(_ *testing.T, sent []byte) {
		s := newSession("job", 2)
		zero, in := arrive(s, 0, "a"), newDecoder(bytes.NewReader(sent))
		first, _ := in.next()
		for m := s.greet(new(fakePeer), first); m != nil; {
			answer(zero)
			zero.say(message{Kind: fence})
			next, err := in.next()
			if err != nil {
				s.lose(m, err)
				return
			}
			s.receive(m, next)
			s.tick()
		}
	})
}
