package mpi_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/tcp"
)

// dealings are the keys by which to reorder a world of the given size.
var dealings = map[string]func(rank, size, hosts int) int{
	"in blocks":   func(rank, _, _ int) int { return rank },
	"round-robin": func(rank, size, hosts int) int { return rank % (size / hosts) },
	"reversed":    func(rank, _, _ int) int { return -rank },
	"shuffled":    func(rank, _, _ int) int { return rand.New(rand.NewPCG(7, uint64(rank))).Int() },
}

var hierarchical = []mpi.Option{
	mpi.WithParam("coll_barrier", "hierarchical"), mpi.WithParam("coll_bcast", "hierarchical"),
	mpi.WithParam("coll_reduce", "hierarchical"), mpi.WithParam("coll_allreduce", "hierarchical"),
	mpi.WithParam("coll_allgather", "hierarchical"),
}

// flatSums returns the sums of fragileTerms in a job without subgroups.
func flatSums(t *testing.T, ranks, n int) (sums []float64) {
	alone(ranks).pass(t, func(t testing.TB, c *mpi.Comm) {
		terms := fragileTerms(c.Rank(), n)
		require.NoError(t, mpi.Allreduce(c, terms, terms, mpi.Sum))
		if c.Rank() == 0 {
			sums = terms
		}
	})
	return sums
}

func TestHierarchiesOfEveryShapeGiveTheFlatAnswer(t *testing.T) {
	parallel(t)
	for _, shape := range [][3]int{{3, 2, 1}, {16, 2, 2}, {13, 3, 2}, {12, 3, 1}, {7, 3, 2}, {11, 1, 3}} {
		ranks, hosts := shape[0], shape[1]
		want := flatSums(t, ranks, 37)
		for _, order := range []string{"process,basesmuma", "basesmuma,process", "process"} {
			t.Run(fmt.Sprint(shape, order), func(t *testing.T) {
				opts := append([]mpi.Option{mpi.WithParam("sbgp", order)}, hierarchical...)
				placed(ranks, hosts, shape[2], opts...).pass(t, func(t testing.TB, world *mpi.Comm) {
					for _, dealing := range slices.Sorted(maps.Keys(dealings)) {
						c := split(t, world, 0, dealings[dealing](world.Rank(), ranks, hosts))
						require.NoError(t, c.Barrier())
						for _, name := range []string{"Bcast", "Reduce", "Allreduce", "Allgather"} {
							checkCollective(t, c, name, []int{0, 1, 1031})
						}
						sums := fragileTerms(c.Rank(), len(want))
						require.NoError(t, mpi.Allreduce(c, sums, sums, mpi.Sum))
						require.Equal(t, want, sums, dealing)
					}
				})
			})
		}
	}
}

// With a partial result for each of 8 ranks, 600 KB take two segments.
func TestLongOrderedReductionsGoUpInSegments(t *testing.T) {
	placed(8, 2, 1, hierarchical...).pass(t, func(t testing.TB, world *mpi.Comm) {
		c := split(t, world, 0, world.Rank()%4)
		checkCollective(t, c, "Allreduce", []int{150_001})
		checkCollective(t, c, "Reduce", []int{150_001})
	})
}

// A census is TCP under another name, and counts the frames between processes.
type census struct {
	mu     sync.Mutex
	frames map[[2]int]int // by sender and receiver
}

func (*census) Name() string { return "census" }

func (c *census) Open(config transports.Config) ([]transports.Module, error) {
	config.Sink = countingSink{config.Sink, c, config.Process}
	return tcp.Transport{}.Open(config)
}

type countingSink struct {
	transports.Sink
	census *census
	to     int
}

func (s countingSink) From(process int) transports.Inbox {
	return countingInbox{s.Sink.From(process), s.census, [2]int{process, s.to}}
}

type countingInbox struct {
	transports.Inbox
	census *census
	pair   [2]int
}

func (i countingInbox) Send(h transports.Header, payload []byte) error {
	i.census.mu.Lock()
	i.census.frames[i.pair]++
	i.census.mu.Unlock()
	return i.Inbox.Send(h, payload)
}

// crossings returns the frames between hosts for one allreduce of a float on 4
// hosts of 8 ranks, each in a process of its own.
func crossings(t *testing.T, dealing, algorithm string) map[[2]int]int {
	const ranks, hosts = 32, 4
	counter := &census{frames: make(map[[2]int]int)}
	// Once every rank has left a collective, all its frames have been received.
	var counted map[[2]int]int
	var meetings [2]struct{ ready, taken sync.WaitGroup }
	for i := range meetings {
		meetings[i].ready.Add(ranks)
		meetings[i].taken.Add(1)
	}
	takeCount := func(c *mpi.Comm, meeting int) {
		m := &meetings[meeting]
		m.ready.Done()
		if c.Rank() == 0 {
			m.ready.Wait()
			counter.mu.Lock()
			counted, counter.frames = counter.frames, make(map[[2]int]int)
			counter.mu.Unlock()
			m.taken.Done()
		}
		m.taken.Wait()
	}
	placed(ranks, hosts, ranks/hosts, mpi.WithTransport(counter), mpi.WithParam("transports", "census"),
		mpi.WithParam("coll_allreduce", algorithm), mpi.WithParam("deadlock", "off"),
	).pass(t, func(t testing.TB, world *mpi.Comm) {
		c, splitErr := world.Split(0, dealings[dealing](world.Rank(), ranks, hosts))
		takeCount(world, 0)
		sum, err := mpi.AllreduceValue(c, 0.5, mpi.Sum)
		takeCount(world, 1)
		require.NoError(t, cmp.Or(splitErr, err))
		require.Equal(t, 16.0, sum)
	})
	maps.DeleteFunc(counted, func(pair [2]int, _ int) bool { return pair[0]/8 == pair[1]/8 })
	return counted
}

func TestAnAllreduceCrossesBetweenHostsOnlyAmongTheLeaders(t *testing.T) {
	for dealing, leader := range map[string]int{"in blocks": 0, "round-robin": 0, "reversed": 7} {
		total, senders := 0, make(map[int]bool)
		for pair, frames := range crossings(t, dealing, "auto") {
			require.Equal(t, [2]int{leader, leader}, [2]int{pair[0] % 8, pair[1] % 8}, "%s: from and to %v", dealing, pair)
			total, senders[pair[0]] = total+frames, true
		}
		require.Len(t, senders, 4, dealing)
		// A tree among 4 takes 6, and recursive doubling 8.
		require.Contains(t, []int{6, 8}, total, dealing)
	}
	for flat, want := range map[string]int{"tree": 48, "recursive_doubling": 64, "rabenseifner": 128} {
		total := 0
		for _, frames := range crossings(t, "in blocks", flat) {
			total += frames
		}
		// A tree is binomial where every rank has a core.
		require.Equal(t, either(flat == "tree" && min(runtime.GOMAXPROCS(0), runtime.NumCPU()) >= 32, want, 6), total, flat)
	}
}
