package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mpigo/mpigo/benchmarks/internal/subprocess"
)

// A server is a launch of mpibench or its twin with -serve. Its ranks sleep until
// they are given a command line, so the runs of two servers can follow each other
// within milliseconds, where a launch between them would take half a second.
type server struct {
	timeout time.Duration
	answers []*bufio.Reader
	conns   []net.Conn
	cancel  context.CancelCauseFunc
	exited  chan struct{}
	err     error        // of the launcher; valid once exited is closed
	warm    map[job]bool // the jobs that it has run
}

// startServer returns when every rank has connected.
func startServer(ctx context.Context, r runner, timeout time.Duration) (*server, error) {
	dir, err := os.MkdirTemp("", "compare-")
	if err != nil {
		return nil, err
	}
	socket := filepath.Join(dir, "socket")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s := &server{timeout: timeout, exited: make(chan struct{}), warm: map[job]bool{}}
	ctx, s.cancel = context.WithCancelCause(ctx)
	go func() {
		defer close(s.exited)
		// Open MPI's launchers race to create their directory if they share a TMPDIR.
		_, err := subprocess.Output(ctx, []string{"TMPDIR=" + dir}, r.command(r.system.program, "-serve", socket)...)
		s.cancel(nil)
		s.err = errors.Join(err, listener.Close(), os.RemoveAll(dir))
	}()
	defer s.watch().Stop()
	for range r.ranks {
		conn, err := listener.Accept()
		if err != nil {
			return nil, cmp.Or(s.stop(), errors.New("the job ended before all ranks had connected"))
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() }) // ends a read from a rank that outlives its launcher
		s.conns = append(s.conns, conn)
		s.answers = append(s.answers, bufio.NewReader(conn))
	}
	return s, nil
}

// watch ends the launch unless the timer is stopped in time.
func (s *server) watch() *time.Timer {
	return time.AfterFunc(s.timeout, func() { s.cancel(timedOut(s.timeout)) })
}

func timedOut(after time.Duration) error { return fmt.Errorf("timed out after %v", after) }

// run gives a command line to every rank, and returns what they print. It stops the server if it fails.
func (s *server) run(args []string) (string, error) {
	defer s.watch().Stop()
	for _, conn := range s.conns {
		if _, err := io.WriteString(conn, strings.Join(args, " ")+"\n"); err != nil {
			return "", cmp.Or(s.stop(), err)
		}
	}
	var printed strings.Builder
	for _, answer := range s.answers {
		for {
			line, err := answer.ReadString('\n')
			if err != nil {
				return "", cmp.Or(s.stop(), err)
			}
			if line == "\n" {
				break
			}
			printed.WriteString(line)
		}
	}
	return printed.String(), nil
}

// stop tells the ranks to finish, and waits for the launcher.
func (s *server) stop() error {
	defer s.watch().Stop()
	for _, conn := range s.conns {
		_ = conn.Close() // it may be closed already
	}
	<-s.exited
	return s.err
}
