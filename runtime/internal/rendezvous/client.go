package rendezvous

import (
	"context"
	"errors"
	"fmt"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/liveness"
)

var errExpired = errors.New("has run out")

// A Client is the tasks.Rendezvous of one process. Each of its waits ends within the launch timeout.
type Client struct {
	Config
	server *server // of process 0
	link   *link   // nil unless it is connected

	puts  []record // since the last fence
	store map[key][]byte
}

type key struct {
	process int
	name    string
}

// New returns a client that holds nothing until Init.
func New(config Config) *Client { return &Client{Config: config, store: make(map[key][]byte)} }

// Init returns when all processes are present.
func (c *Client) Init(ctx context.Context) (job string, err error) {
	arrive := c.attend
	if c.Process == 0 {
		arrive = c.host
	}
	reply, err := c.await(ctx, arrive)
	return reply.Job, err
}

// await runs an exchange with the server. If that runs out of time, the error says who has kept it waiting.
func (c *Client) await(ctx context.Context, exchange func(context.Context) (message, error)) (message, error) {
	if err := ctx.Err(); err != nil {
		return message{}, err
	}
	// The caller's context counts with its error, as it does while the job runs, and not with its cause.
	waiting, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { cancel(ctx.Err()) })()
	defer liveness.AfterFunc(c.LaunchTimeout, func() {
		cancel(fmt.Errorf("the launch_timeout of %v %w", c.LaunchTimeout, errExpired))
	})()

	reply, err := exchange(waiting)
	if err == nil && reply.Kind == end {
		return reply, reply.err()
	}
	if err != nil && waiting.Err() != nil && c.link != nil {
		err = context.Cause(waiting)
		if awaited := c.leave(err); awaited != "" {
			return reply, fmt.Errorf("%s; %w", awaited, err)
		}
		if c.Process != 0 {
			return reply, fmt.Errorf("process 0 stopped answering; %w", err)
		}
	}
	return reply, err
}

// Put keeps value for the next fence.
func (c *Client) Put(_ context.Context, key string, value []byte) error {
	c.puts = append(c.puts, record{c.Process, key, value})
	return nil
}

// Fence returns when all processes have called it, with all that they have put.
func (c *Client) Fence(ctx context.Context) error {
	reply, err := c.await(ctx, func(ctx context.Context) (message, error) {
		reply, err := c.link.call(ctx, message{Kind: fence, Records: c.puts})
		if err != nil && ctx.Err() == nil {
			err = &fault.Lost{Process: 0, Err: fmt.Errorf("lost process 0: %w", err)}
		}
		return reply, err
	})
	c.puts = nil
	for _, r := range reply.Records {
		c.store[key{r.Process, r.Key}] = r.Value
	}
	return err
}

// Get sends no request.
func (c *Client) Get(_ context.Context, process int, name string) ([]byte, error) {
	value, found := c.store[key{process, name}]
	if !found {
		return nil, fmt.Errorf("it has not put %q", name)
	}
	return value, nil
}

// Joined returns a channel that never yields: the job's own links notice the loss of process 0. The
// connection stays, so that the server can refuse another process with this one's number.
func (c *Client) Joined() <-chan error {
	c.store = nil
	return nil
}

// Withdraw leaves, and if the job has started, tells the others why.
func (c *Client) Withdraw(cause error) { c.leave(cause) }

// Finalize leaves.
func (c *Client) Finalize(context.Context) { c.leave(nil) }

// Abort leaves. There is nobody to kill the other processes.
func (c *Client) Abort(int) { c.leave(nil) }

// AbortAtExit is Abort.
func (c *Client) AbortAtExit(int) { c.leave(nil) }

// leave returns whom the process has waited for, if the server says so.
func (c *Client) leave(cause error) (awaited string) {
	if c.link != nil {
		awaited = c.link.leave(cause, c.interval())
	}
	if c.server != nil {
		c.server.close()
	}
	c.link, c.server = nil, nil
	return awaited
}
