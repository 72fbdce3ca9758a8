package hang

import (
	"hash/maphash"
	"log/slog"
	"slices"

	"github.com/mpigo/mpigo/actors"
	"github.com/mpigo/mpigo/internal/stacks"
)

// A suspicion is the report on a job that is idle but might go on.
type suspicion struct {
	Wave  int
	Text  string
	State uint64 // a digest of the job's state
}

const remedy = "Nothing has moved for a few seconds. The job goes on, as a timer or another goroutine may yet release these ranks.\n" +
	"To make a hang fatal, give the job a time limit, such as mpirun-go --timeout. The parameter deadlock=abort ends some hangs too: " +
	"those in which every goroutine waits in an MPI call that has no context from WithContext."

// maxLogged is how many recent states a suspicionLog remembers, so as not to repeat them.
const maxLogged = 1024

// A suspicionLog logs each state of a job once.
type suspicionLog struct {
	logger *slog.Logger
	states []uint64 // the latest last
}

func (l *suspicionLog) add(s *suspicion) {
	if slices.Contains(l.states, s.State) {
		return
	}
	l.states = append(l.states[max(len(l.states)+1-maxLogged, 0):], s.State)
	l.logger.Warn(s.Text + "\n" + remedy)
}

var seed = maphash.MakeSeed()

// digest hashes where the outside ranks and the chosen calls are, and whom those calls wait for.
// It leaves out what differs each time that a server loop comes back to wait for work, such as the
// number of a collective.
func digest(parked []actors.Parked, chosen func(actors.Parked) bool, outside []outsideRank) (sum uint64) {
	type position struct {
		rank, peer, tag int
		call            string
		site            stacks.Site
	}
	for _, p := range parked {
		if !chosen(p) {
			continue
		}
		sum += maphash.Comparable(seed, position{rank: p.Rank, call: p.Call, site: p.Site})
		for _, w := range p.Waits {
			if !isCollective(w) {
				sum += maphash.Comparable(seed, position{p.Rank, w.Peer, w.Tag, w.Call, p.Site})
			}
		}
	}
	for _, o := range outside {
		sum += maphash.Comparable(seed, o)
	}
	return sum
}
