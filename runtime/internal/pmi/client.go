package pmi

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/internal/sockets"
)

const (
	// maxValue keeps a request within the 1,024 bytes that Slurm takes in its one
	// read, although it advertises values of that length.
	maxValue = 512
	minValue = 16
	maxReply = 64 << 10
)

// A Client is the tasks.Launcher of one task.
type Client struct {
	task    int
	conn    io.ReadWriteCloser
	replies chan reply // closed once err is set
	broken  chan error // yields err, and is then closed
	err     error

	kvs      string // the name of the job's store
	maxValue int
}

// NewClient takes over a task's connection to its launcher.
func NewClient(conn io.ReadWriteCloser, task int) *Client {
	c := &Client{task: task, conn: conn, replies: make(chan reply, 1), broken: make(chan error, 1)}
	go func() {
		c.err = c.listen()
		c.broken <- c.err
		close(c.broken)
		close(c.replies)
	}()
	return c
}

// listen reads between requests too, and so notices the launcher's death.
func (c *Client) listen() error {
	lines := bufio.NewScanner(c.conn)
	lines.Buffer(nil, maxReply)
	for lines.Scan() {
		r, err := parseReply(lines.Text())
		if err != nil {
			return err
		}
		select {
		case c.replies <- r:
		default:
			return fmt.Errorf("%w: it answers unasked", errProtocol)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%w: a reply has more than %d bytes", errProtocol, maxReply)
	}
	return fmt.Errorf("lost the connection to the launcher: %w", cmp.Or(lines.Err(), io.EOF))
}

// send uses one write, because Slurm takes each read for a whole request.
func (c *Client) send(request string) error {
	if _, err := sockets.Write(c.conn, []byte("cmd="+request+"\n")); err != nil {
		return fmt.Errorf("lost the connection to the launcher: %w", err)
	}
	return nil
}

func (c *Client) call(ctx context.Context, request, expected string) (r reply, err error) {
	err = c.send(request)
	if err == nil {
		select {
		case r = <-c.replies:
			if r == nil {
				err = c.err
			} else {
				err = r.check(expected)
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if err != nil {
		command, _, _ := strings.Cut(request, " ")
		return nil, fmt.Errorf("PMI %s: %w", command, err)
	}
	return r, nil
}

// Init returns the name of the job's store.
func (c *Client) Init(ctx context.Context) (string, error) {
	r, err := c.call(ctx, "init pmi_version=1 pmi_subversion=1", "response_to_init")
	if err != nil {
		return "", err
	}
	if major := cmp.Or(r["pmi_version"], "1"); major != "1" {
		return "", fmt.Errorf("%w: it offers version %.20s", errProtocol, major)
	}
	r, err = c.call(ctx, "get_maxes", "maxes")
	if err != nil {
		return "", err
	}
	limit, err := strconv.Atoi(r["vallen_max"])
	if err != nil || limit <= minValue {
		return "", fmt.Errorf("%w: its limit on values is %.20q", errProtocol, r["vallen_max"])
	}
	c.maxValue = min(limit-1, maxValue) // the limit counts C's terminator
	r, err = c.call(ctx, "get_my_kvsname", "my_kvsname")
	if err != nil {
		return "", err
	}
	c.kvs = r["kvsname"]
	if c.kvs == "" {
		return "", fmt.Errorf("%w: its store has no name", errProtocol)
	}
	return c.kvs, nil
}

func (c *Client) put(ctx context.Context, key, value string) error {
	_, err := c.call(ctx, "put kvsname="+c.kvs+" key="+key+" value="+value, "put_result")
	return err
}

// get finds what was put before a barrier that has ended.
func (c *Client) get(ctx context.Context, key string) (string, error) {
	r, err := c.call(ctx, "get kvsname="+c.kvs+" key="+key, "get_result")
	return r["value"], err
}

// Fence is PMI's barrier.
func (c *Client) Fence(ctx context.Context) error {
	_, err := c.call(ctx, "barrier_in", "barrier_out")
	return err
}

// Joined sees to it that the launcher is told even if the process exits abruptly.
func (c *Client) Joined() <-chan error {
	startExitHook(c.conn)
	return c.broken
}

// Finalize lets the process exit without Hydra killing the others.
func (c *Client) Finalize(ctx context.Context) {
	_, _ = c.call(ctx, "finalize", "finalize_ack") // a launcher that cannot be told has gone already
	c.close()
}

// Abort gets no reply. Hydra demands the status and exits with it, and Slurm ignores it.
func (c *Client) Abort(status int) {
	_ = c.send(abortRequest(status)) // a launcher that cannot be told has gone already
	c.close()
}

// AbortAtExit leaves the request to the exit hook.
func (c *Client) AbortAtExit(status int) { sendAtExit(c.conn, abortRequest(status)) }

func abortRequest(status int) string { return "abort exitcode=" + strconv.Itoa(status) }

func (c *Client) close() {
	_ = c.conn.Close() // every request has been written
	<-c.broken
}
