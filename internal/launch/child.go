package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/mpigo/mpigo/internal/oob"
)

// A child is a process that a node has started. If that is a wrapper, one of
// its descendants joins the job in its place.
type child struct {
	placement
	process *os.Process
	grouped bool // it leads a process group
	tether  *tether

	link              *oob.Link // nil until it joins
	connected, exited bool
	watch             watch
}

// alive reports whether the child, or whatever joined in its place, may still run.
func (c *child) alive() bool { return !c.exited || c.connected }

// environ returns the child's environment. Of two entries of one name, the later counts.
func (c *child) environ(r recipe, size int, ticket oob.Ticket) []string {
	env := append(slices.Clone(r.Env),
		oob.TicketVariable+"="+ticket.Encode(),
		oob.RanksVariable+"="+c.Ranks.String(),
		oob.SizeVariable+"="+strconv.Itoa(size))
	if r.Dir != "" {
		env = append(env, "PWD="+r.Dir)
	}
	const maxProcs = "GOMAXPROCS="
	if !slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, maxProcs) && entry != maxProcs }) {
		env = append(env, maxProcs+strconv.Itoa(c.Cores))
	}
	return env
}

// start must be called on a locked thread that outlives the child.
func (c *child) start(r recipe, env []string, files stdio) error {
	cmd := exec.Command(r.Path, r.Command[1:]...)
	cmd.Env, cmd.Dir = env, r.Dir
	cmd.Stdout, cmd.Stderr = files.out, files.err
	if files.in != nil {
		cmd.Stdin = files.in
	}
	err := c.spawn(cmd)
	c.process = cmd.Process
	if path, ok := errors.AsType[*fs.PathError](err); ok && path.Path == cmd.Path {
		return path.Err
	}
	return err
}

func (c *child) wait() exit {
	state, err := c.process.Wait()
	if err != nil {
		return exit{StatusFailed, fmt.Sprintf("cannot be waited for: %v", err)}
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		sig := status.Signal()
		return exit{statusSignal + int(sig), fmt.Sprintf("was ended by signal %d (%v)", int(sig), sig)}
	}
	return exit{state.ExitCode(), fmt.Sprintf("exited with status %d", state.ExitCode())}
}
