package runtime

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/runtime/params"
)

// MaxRanks is the size of the largest job.
const MaxRanks = pml.MaxRanks

// An Identity is a process's place in its job.
type Identity struct {
	Job     string
	Host    string
	Process int
	Size    int   // ranks in the job
	Ranks   []int // those of this process, in rising order
}

// A Bootstrap connects a process to the rest of its job, before any transport does.
type Bootstrap interface {
	Identity() Identity
	// Exchange publishes this process's card and returns all, by process.
	Exchange(ctx context.Context, card []byte) ([][]byte, error)
}

// alone is the bootstrap of a job in one process.
type alone struct{ identity Identity }

// Alone returns the bootstrap of a job whose ranks are all in this process.
func Alone(ranks int) (Bootstrap, error) {
	if ranks < 1 || ranks > MaxRanks {
		return nil, fmt.Errorf("%w: a job has 1 to %d ranks, not %d", fault.ErrArg, MaxRanks, ranks)
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	id := Identity{Job: rand.Text(), Host: host, Size: ranks, Ranks: make([]int, ranks)}
	for rank := range id.Ranks {
		id.Ranks[rank] = rank
	}
	return alone{id}, nil
}

func (a alone) Identity() Identity { return a.identity }

func (alone) Exchange(_ context.Context, card []byte) ([][]byte, error) { return [][]byte{card}, nil }

// Launched returns the bootstrap of the job that this process was started in.
func Launched() (Bootstrap, error) {
	text := strings.TrimSpace(os.Getenv(params.RanksVariable))
	if text == "" {
		return Alone(1)
	}
	ranks, err := strconv.Atoi(text)
	if err != nil || ranks < 1 || ranks > MaxRanks {
		return nil, fmt.Errorf("%w: %s is %q, not a number of ranks from 1 to %d",
			fault.ErrArg, params.RanksVariable, text, MaxRanks)
	}
	return Alone(ranks)
}
