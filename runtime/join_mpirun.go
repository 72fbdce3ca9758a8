package runtime

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/pace"
)

// RestoreEnvironment brings back the variables of mpirun-go that a wrapper such as env -i or sudo
// has removed. It must be called before Join, and before parameters are read from the environment.
func RestoreEnvironment() { restoreEnvironment() }

var restoreEnvironment = sync.OnceFunc(oob.RestoreEnvironment)

// takeTicket takes mpirun-go's ticket out of reach of the children of ranks. It is remembered,
// so that a second Join is refused instead of running as a job of its own.
var takeTicket = sync.OnceValue(oob.TakeTicket)

// joinedMpirun says that this process has used its ticket. The launcher cannot tell, since a
// wrapper's next program comes with the same one.
var joinedMpirun atomic.Bool

// terminating reports whether mpirun-go has passed on a signal to end, and is giving the process
// time to clean up. It kills the process when that has run out. A process that has failed waits here
// until mpirun-go has its cause.
func terminating(b bootstrap.Bootstrap) bool {
	launcher, ok := b.(oob.Terminable)
	return ok && launcher.Terminating()
}

func joinMpirun(ctx context.Context, config *Config, text string) (bootstrap.Bootstrap, reporter, error) {
	ticket, err := oob.ParseTicket(text)
	if err != nil {
		return nil, printCause, fmt.Errorf("%w: %w", fault.ErrArg, err)
	}
	if joinedMpirun.Swap(true) {
		return nil, printCause, errors.New("a process can join only once, and this one has called Main or Join before")
	}
	b, err := oob.Join(ctx, ticket, config.Params.PeerTimeout, func(orphaned error) {
		if config.Exclusive {
			time.AfterFunc(pace.Grace.Of(grace), func() { exit(orphaned) })
			_ = printCause(orphaned)
		}
	})
	if err != nil {
		joinedMpirun.Store(false)
		return nil, printCause, fault.Advise(err)
	}
	return b, printed, nil
}
