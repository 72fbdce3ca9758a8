package pmix

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/mpigo/mpigo/internal/sockets"
)

// abortPatience is how long Abort waits for the server to take note.
const abortPatience = 5 * time.Second

// A Client is the tasks.Launcher of one task.
type Client struct {
	task  Task
	tasks int
	conn  net.Conn
	index uint32

	awaited atomic.Pointer[pending] // nil once the reply has come
	lastTag uint32
	ended   chan struct{} // closed once err is set
	broken  chan error    // yields err
	err     error

	uncommitted buffer
	committed   int // bytes
}

// pending is a request that has had no reply.
type pending struct {
	tag   uint32
	reply chan []byte
}

// Dial connects a task to its server, and reads the job's data.
func Dial(ctx context.Context, task Task) (*Client, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", task.Server.String())
	if err != nil {
		return nil, fmt.Errorf("cannot reach the launcher's PMIx server, whose job may have ended, or which may be outside "+
			"this container's network: %w", err)
	}
	index, err := handshake(ctx, conn, task)
	if err != nil {
		_ = conn.Close() // the handshake's error matters
		return nil, fmt.Errorf("the launcher's PMIx server at %v does not admit this process: %w", task.Server, err)
	}
	c := &Client{task: task, conn: conn, index: index, lastTag: firstTag, ended: make(chan struct{}), broken: make(chan error, 1)}
	go func() {
		c.err = c.listen()
		c.broken <- c.err
		close(c.ended)
	}()
	c.tasks, err = c.jobSize(ctx)
	if err == nil {
		err = c.claim(ctx)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// listen reads between requests too, and so notices the launcher's death. It drops the server's
// events, and the reply to a request that was given up.
func (c *Client) listen() error {
	r := bufio.NewReader(c.conn)
	for {
		m, err := readMessage(r)
		if err != nil {
			return err
		}
		if p := c.awaited.Load(); p != nil && p.tag == m.tag && c.awaited.CompareAndSwap(p, nil) {
			p.reply <- m.body
		}
	}
}

// call returns what follows the status in the reply.
func (c *Client) call(ctx context.Context, request buffer) (*decoder, error) {
	body, err := c.exchange(ctx, request)
	reply := &decoder{data: body}
	switch {
	case err == nil:
		err = reply.status()
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("PMIx %v: %w", request.command(), err)
	}
	return reply, nil
}

func (c *Client) exchange(ctx context.Context, request buffer) ([]byte, error) {
	c.lastTag++
	p := &pending{c.lastTag, make(chan []byte, 1)}
	c.awaited.Store(p)
	// A long request waits for the server to read it, and ctx must end that wait too.
	go func() {
		// If it fails the connection has ended, which listen reports.
		_, _ = sockets.Write(c.conn, message{p.tag, request}.encode(binary.BigEndian, c.index))
	}()
	select {
	case body := <-p.reply:
		return body, nil
	case <-c.ended:
		if len(p.reply) > 0 {
			return <-p.reply, nil
		}
		return nil, c.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Tasks returns the size of the job.
func (c *Client) Tasks() int { return c.tasks }

// Init returns the job's namespace.
func (c *Client) Init(context.Context) (string, error) { return c.task.Namespace, nil }

// Joined has nothing to prepare: a server itself fails the job of a task that exits abruptly.
func (c *Client) Joined() <-chan error { return c.broken }

// Finalize lets the process exit without the launcher killing the others.
func (c *Client) Finalize(ctx context.Context) {
	_, _ = c.call(ctx, newRequest(commandFinalize)) // a launcher that cannot be told has gone already
	c.close()
}

// Abort waits for the reply, since the launcher would otherwise race to report this task's exit.
func (c *Client) Abort(status int) {
	ctx, cancel := context.WithTimeout(context.Background(), abortPatience)
	defer cancel()
	const wholeJob = 0 // processes are named
	request := newRequest(commandAbort).item().uint32(uint32(status)).item().string("mpigo ends the job").item().size(wholeJob)
	_, _ = c.call(ctx, request) // a launcher that cannot be told has gone already
	c.close()
}

// AbortAtExit leaves the connection open. A launcher kills the job when one ends without finalize,
// and chooses the status itself.
func (*Client) AbortAtExit(int) {}

func (c *Client) close() {
	_ = c.conn.Close() // no request is awaited any more
	<-c.ended
}
