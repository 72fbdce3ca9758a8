package launch

import (
	"cmp"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/mpigo/mpigo/internal/launch/hosts"
	"github.com/mpigo/mpigo/internal/launch/mapping"
	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/params"
)

// A Job is what the user has asked for.
type Job struct {
	Programs []Program // their ranks are numbered in this order
	// RanksPerProcess is the most ranks in one process. If it is 0, a program of
	// this library gets one process for each mapping.Domain of a host, and any other program one for each rank.
	RanksPerProcess int
	Timeout         time.Duration // 0 for none
	// Simulation, if not nil, is what one process on this host does with all ranks of the only program.
	Simulation *oob.Simulation

	// HostVariables are those of the environment that name hosts, as NAME=VALUE. See [OuterJob].
	HostVariables []string

	Hostfiles Hostfiles
	Mapping   mapping.Policy
	Displays
	Remote
	Streams
}

// A Program is one part of a job.
type Program struct {
	Command []string // an executable or Go source, and its arguments
	Ranks   int      // 0 for every slot, if it is the only program
	// Hosts are those that it names, or nil. The first program's are also those of any other that names none.
	// Programs that have the same list, and not only an equal one, share its slots.
	Hosts    *hosts.List
	Env      []string
	Exported []string // the names in Env that the user has asked to pass on
	Withheld []string // the names in Env that the user has asked to keep from other hosts
	Dir      string   // empty for the launcher's
	// Params are those that Env sets. The daemons follow the first program's.
	Params *params.Values
}

// Run builds and runs the job, on the standard streams and with the signals of
// this process. An *Error has the status to exit with.
func (j *Job) Run() (err error) {
	// Room for a few of each signal: os/signal drops what does not fit.
	signals := make(chan os.Signal, 32)
	signal.Notify(signals, endingSignals()...)
	defer signal.Stop(signals)
	catchBrokenPipes()

	c, pools, err := j.chooseHosts()
	if err != nil {
		return err
	}
	var w workspace
	defer func() { err = cmp.Or(err, w.close()) }()
	executables, err := j.prepare(&w)
	select {
	case sig := <-signals:
		return &interruption(sig).Error
	default:
	}
	if err != nil {
		return err
	}

	var timeout <-chan time.Time
	if j.Timeout > 0 {
		timeout = time.After(j.Timeout)
	}
	defer func() { c.close(err != nil) }()
	relaySignals(signals)
	if err := c.open(executables); err != nil {
		return err
	}
	f := c.awaitInventories(signals, timeout)
	if f != nil {
		return &f.Error
	}
	l, err := j.place(c.hosts, pools)
	if err != nil {
		return err
	}
	if err := j.display(l, pools); err != nil {
		return &unwritable(err).Error
	}
	return supervise(c, l, signals, timeout)
}

// catchBrokenPipes keeps a closed output from ending this process before it has cleaned up.
func catchBrokenPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
