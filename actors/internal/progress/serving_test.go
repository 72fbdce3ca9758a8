package progress

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/transports"
)

func TestAProcessThatServesGetsAThreadOnlyIfItsRanksCouldTakeAll(t *testing.T) {
	threads := runtime.GOMAXPROCS(0)
	for _, test := range []struct {
		policy Policy
		more   int
	}{
		{Policy{Ranks: threads, OwnsThreads: true}, 1},
		{Policy{Ranks: threads}, 0},
		{Policy{Ranks: threads - 1, OwnsThreads: true}, 0},
		{Policy{Ranks: threads + 1, OwnsThreads: true}, 0},
	} {
		test.policy.Servers = NewServers()
		s := NewScheduler(test.policy, nil)
		for _, end := range []func(){s.BeginServing(), s.BeginServing()} {
			require.Equal(t, threads+test.more, runtime.GOMAXPROCS(0))
			end()
		}
		require.Equal(t, threads, runtime.GOMAXPROCS(0))
	}
}

type countingPoller struct {
	transports.Poller
	polls int
}

func (p *countingPoller) Poll() bool {
	p.polls++
	return false
}

func TestServePollsForEveryVirtualProcessThatServes(t *testing.T) {
	policy, pollers := Policy{Servers: NewServers()}, make([]countingPoller, 3)
	var s *Scheduler
	for i := range pollers {
		s = NewScheduler(policy, nil)
		s.Network.all = []transports.Poller{&pollers[i]}
		if end := s.BeginServing(); i == 1 {
			end()
		}
	}
	s.Serve()
	require.Equal(t, []int{1, 0, 1}, []int{pollers[0].polls, pollers[1].polls, pollers[2].polls})
}
