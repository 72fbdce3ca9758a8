package runtime

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/runtime/internal/pmi"
	"github.com/mpigo/mpigo/transports/tcp"
)

// A pmiTask is what a PMI launcher has told this process.
type pmiTask struct {
	fd, rank, size string
	used           atomic.Bool
}

// takePMI is takeTicket for PMI's variables, and returns nil if there are none.
// It takes them under mpirun-go too, whose daemons may have passed on their own.
var takePMI = sync.OnceValue(func() *pmiTask {
	if os.Getenv("PMI_FD") == "" {
		return nil
	}
	take := func(name string) string {
		defer os.Unsetenv(name) //nolint:errcheck // it fails only for a malformed name
		return os.Getenv(name)
	}
	return &pmiTask{fd: take("PMI_FD"), rank: take("PMI_RANK"), size: take("PMI_SIZE")}
})

func (p *pmiTask) join(ctx context.Context, values *params.Values, mayExit bool) (bootstrap.Bootstrap, Reporter, error) {
	config, err := p.open()
	if err != nil {
		return nil, Print, fmt.Errorf("%w: %w", fault.ErrArg, err)
	}
	config.Network = tcp.Transport{Include: values.TCPInclude, Exclude: values.TCPExclude, Ports: values.Ports}
	config.Timeout, config.Stderr = values.PeerTimeout, os.Stderr
	if mayExit {
		config.Overdue = exit
	}
	var invalid error
	config.Ranks, invalid = rankCount(os.Getenv, params.RanksPerProcessVariable)

	task, err := pmi.Join(ctx, config)
	if err != nil {
		return nil, printed, err
	}
	if invalid != nil {
		task.Fail(invalid)
		return nil, printed, task.Finish()
	}
	// This tells a rank's child that the launcher's other variables are not about it.
	_ = os.Setenv(oob.SizeVariable, strconv.Itoa(task.Identity().Size)) // it fails only for a malformed name
	return task, func(error) error { return task.Wait() }, nil
}

// open checks the variables and takes over the descriptor.
func (p *pmiTask) open() (config pmi.Config, err error) {
	if p.used.Swap(true) {
		return config, fmt.Errorf("task %s can join only once", p.rank)
	}
	fd, badFD := strconv.Atoi(p.fd)
	rank, badRank := strconv.Atoi(p.rank)
	size, badSize := strconv.Atoi(p.size)
	if badFD != nil || badRank != nil || badSize != nil || rank < 0 || rank >= size || size > bootstrap.MaxRanks {
		return config, fmt.Errorf("PMI_FD=%q, PMI_RANK=%q and PMI_SIZE=%q do not describe a task", p.fd, p.rank, p.size)
	}
	conn, err := pmi.Inherit(fd)
	if err != nil {
		return config, fmt.Errorf("PMI_FD is %d, which is not the launcher's socket; a wrapper must leave that open: %w", fd, err)
	}
	return pmi.Config{Conn: conn, Task: rank, Tasks: size}, nil
}
