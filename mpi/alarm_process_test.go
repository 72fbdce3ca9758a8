//go:build unix

package mpi_test

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

func readInput(context.Context, *mpi.Comm) error { return errorOf(io.ReadAll(os.Stdin)) }

// announced has rank 0 print the id of the last rank's process, once all have started.
func announced(body func(*mpi.Comm) error) func(*mpi.Comm) error {
	return func(c *mpi.Comm) error {
		pid, err := mpi.BcastValue(c, os.Getpid(), c.Size()-1)
		if err == nil && c.Rank() == 0 {
			_, err = fmt.Fprintln(c.Stdout(), pid)
		}
		if err != nil {
			return err
		}
		return body(c)
	}
}

func init() {
	ctx := context.Background()
	for name, l := range map[string]lull{"rank reads": readInput, "helper reads": inHelper(readInput)} {
		body := announced(thenDeadlock(ctx, l))
		programs["Main: "+name] = func() { mpi.Main(body) }
		programs["Join: "+name] = func() { fmt.Fprintln(os.Stderr, mpi.Join(ctx, body)) }
	}
	programs["Main: older goroutine reads"] = func() {
		comms := make(chan *mpi.Comm)
		go func() {
			c := <-comms
			_ = cmp.Or(readInput(ctx, c), put(c, 1, 0, 1))
		}()
		mpi.Main(announced(thenDeadlock(ctx, func(_ context.Context, c *mpi.Comm) error {
			comms <- c
			return get(c, 1, 0, 1)
		})))
	}
	programs["Main: rank awaits input on a channel"] = func() {
		input := make(chan error)
		go func() { input <- readInput(ctx, nil) }()
		mpi.Main(announced(rankZeroElsewhere(func(c *mpi.Comm) error {
			return cmp.Or(<-input, c.Barrier()) // input
		})))
	}
	programs["Main: others return"] = func() {
		mpi.Main(announced(func(c *mpi.Comm) error {
			if c.Rank() != 2 {
				return nil
			}
			return get(c, 1, 0, 0)
		}))
	}
	// Under Join such a goroutine is none of the job's business.
	programs["Join: beside a stranger"] = func() {
		go func() { select {} }()
		programs["Join: rank reads"]()
	}
}

// A reader is a program whose job is in a lull until its input ends.
type reader struct {
	cmd    *exec.Cmd
	input  io.Closer
	stderr strings.Builder
	last   int // the process of the last rank
}

// newReader prepares one of programs, behind the given command line if there is one.
func newReader(t *testing.T, program string, launch ...string) *reader {
	self, err := os.Executable()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	launch = append(launch, self)
	r := &reader{cmd: exec.CommandContext(ctx, launch[0], launch[1:]...)}
	r.cmd.Env = append(os.Environ(), programVariable+"="+program, quickVariable+"=watch", "MPIGO_NP=4", "GORACE=atexit_sleep_ms=0", "GOCOVERDIR="+t.TempDir())
	return r
}

func (r *reader) start(t *testing.T) {
	var err error
	r.input, err = r.cmd.StdinPipe()
	require.NoError(t, err)
	output, err := r.cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, r.cmd.Start())
	require.NoError(t, errorOf(fmt.Fscanln(bufio.NewReader(output), &r.last)))
}

// startReader runs a program that any deadlock ends.
func startReader(t *testing.T, program string, launch ...string) *reader {
	r := newReader(t, program, launch...)
	r.cmd.Env, r.cmd.Stderr = append(r.cmd.Env, "MPIGO_DEADLOCK=abort"), &r.stderr
	r.start(t)
	return r
}

func (r *reader) requireReport(t *testing.T, words string, status int) {
	_ = r.cmd.Wait() // the status is looked at below
	require.Equal(t, 1, strings.Count(r.stderr.String(), words), r.stderr.String())
	require.Equal(t, status, r.cmd.ProcessState.ExitCode())
}

func TestNoAlarmInAProgramUntilTheDeadlock(t *testing.T) {
	t.Parallel()
	inBatch(t, func(b *batch) {
		read := func(program string, status int, launch ...string) func(*testing.T) {
			return func(t *testing.T) {
				r := startReader(t, program, launch...)
				outlastDetection(t)
				require.NoError(t, r.input.Close())
				r.requireReport(t, lastReport, status)
			}
		}
		for program, status := range map[string]int{
			"Main: rank reads": 1, "Main: helper reads": 1, "Main: older goroutine reads": 1,
			"Join: helper reads": 0, "Join: beside a stranger": 0,
		} {
			b.run(program, read(program, status))
		}
		for _, transport := range []string{"shm", "tcp"} {
			launch := []string{*launcher, "-n", "4", "--ranks-per-process", "1", "--mca", "transports", transport}
			for name, test := range map[string]func(*testing.T){
				"returned": func(t *testing.T) {
					startReader(t, "Main: others return", launch...).requireReport(t, "for rank 0, which has returned", 1)
				},
				"launched": read("Main: helper reads", 1, launch...),
				"stopped":  func(t *testing.T) { stopAndContinue(t, startReader(t, "Main: rank reads", launch...)) },
			} {
				b.run(name+"/"+transport, func(t *testing.T) {
					if *launcher == "" {
						t.Skip("it needs -launcher")
					}
					test(t)
				})
			}
		}
	})
}

// stopAndContinue stops a process that has declared itself still, and then has all
// the others wait for it.
func stopAndContinue(t *testing.T, r *reader) {
	outlastDetection(t)
	require.NoError(t, syscall.Kill(r.last, syscall.SIGSTOP))
	require.NoError(t, r.input.Close())
	outlastDetection(t)
	require.NoError(t, syscall.Kill(r.last, syscall.SIGCONT))
	r.requireReport(t, lastReport, 1)
}

// startTalking runs one of programs without a launcher, and returns its standard error.
func startTalking(t *testing.T, program string) (*reader, *bufio.Scanner) {
	stderr, w, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, stderr.Close()) })
	r := newReader(t, program)
	r.cmd.Stderr = w
	r.start(t)
	require.NoError(t, w.Close())
	return r, bufio.NewScanner(stderr)
}

func nextLine(t *testing.T, lines *bufio.Scanner) string {
	require.True(t, lines.Scan(), "the program has ended")
	return markSites(t, lines.Text())
}

func TestMainLogsAHangAndAnswersASignalWithoutALauncher(t *testing.T) {
	t.Parallel()
	r, lines := startTalking(t, "Main: rank awaits input on a channel")
	requireReport := func(title string) {
		for !strings.HasPrefix(nextLine(t, lines), title) {
			continue
		}
		require.Equal(t, "  ranks 1-3: Barrier, collective 2 on the world, at barrier", nextLine(t, lines))
		require.Equal(t, "  rank 0: blocked receiving from a channel, at input", nextLine(t, lines))
	}
	requireReport("mpi: suspected deadlock: rank 1 waits in Barrier for rank 0, which is blocked outside the library")
	require.NoError(t, r.cmd.Process.Signal(syscall.SIGUSR1))
	requireReport("mpi: what the ranks are doing:")
	require.NoError(t, r.input.Close())
	require.NoError(t, r.cmd.Wait())
}
