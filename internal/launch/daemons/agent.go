package daemons

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"
)

const (
	// grace is how long daemons have to clean up before their agent is killed.
	grace = 3 * time.Second
	// maxStderr is how much of an agent's standard error is kept, from its end.
	maxStderr = 4 << 10
)

// An agent is a running ssh or srun.
type agent struct {
	cmd         *exec.Cmd
	input       io.WriteCloser
	statusLines chan statusLine // closed once it has exited
	stderr      stderrBuffer

	stopping chan struct{} // closed when statusLines is no longer read
	exited   chan struct{}
}

// startAgent starts cmd out of reach of the terminal, whose signals the
// launcher passes on itself. A mortal agent dies with this process.
func startAgent(cmd *exec.Cmd, mortal bool) (*agent, error) {
	a := &agent{cmd: cmd, statusLines: make(chan statusLine), stopping: make(chan struct{}), exited: make(chan struct{})}
	r, w := io.Pipe()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = w, &a.stderr, detached(mortal)
	cmd.WaitDelay = time.Second // a shared ssh connection may keep the pipes open
	var err error
	a.input, err = cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	started := make(chan error)
	go func() {
		// The signal on a parent's death follows the thread that started the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			go a.listen(r)
			_ = cmd.Wait() // ProcessState has the outcome
			close(a.exited)
			_ = w.Close()
		}
	}()
	return a, <-started
}

func (a *agent) listen(output io.Reader) {
	defer close(a.statusLines)
	for lines := bufio.NewReader(output); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		if r, ok := parseStatusLine(string(line)); ok {
			select {
			case a.statusLines <- r:
			case <-a.stopping:
			}
		}
	}
}

func (a *agent) name() string { return filepath.Base(a.cmd.Args[0]) }

// ended says how the agent has, once statusLines is closed.
func (a *agent) ended() error { return fmt.Errorf("%s ended with %v", a.name(), a.cmd.ProcessState) }

// stop ends the agent's input, upon which a daemon that has no parent yet
// exits, and kills the agent unless it ends within patience.
func (a *agent) stop(patience time.Duration) {
	close(a.stopping)
	_ = a.input.Close()
	select {
	case <-a.exited:
		return
	case <-time.After(patience):
	}
	kill(a.cmd.Process)
	select {
	case <-a.exited:
	case <-time.After(grace): // nobody reads our standard error
	}
}

// stderrBuffer takes an agent's standard error. While daemons start, that is a
// login's banner or the reason for a failure, so it is held back.
type stderrBuffer struct {
	mu      sync.Mutex
	text    []byte
	passing bool
}

func (c *stderrBuffer) Write(text []byte) (int, error) {
	c.mu.Lock()
	passing := c.passing
	c.text = append(c.text, text...)
	c.text = c.text[max(len(c.text)-maxStderr, 0):]
	c.mu.Unlock()
	if passing {
		_, _ = os.Stderr.Write(text) // there is nowhere else to say it
	}
	return len(text), nil
}

// pass lets through what comes from now on, such as a daemon's last words.
func (c *stderrBuffer) pass() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.passing = true
}

// explain adds to err what was held back, as indented lines.
func (c *stderrBuffer) explain(err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for line := range strings.Lines(strings.TrimSpace(string(c.text))) {
		err = fmt.Errorf("%w\n  %s", err, strings.TrimSpace(line))
	}
	return err
}
