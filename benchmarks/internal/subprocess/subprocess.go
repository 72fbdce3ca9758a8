// Package subprocess runs the commands of a comparison, which may be the launchers of jobs.
package subprocess

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// grace is how long a launcher has to end its ranks, which a kill would leave spinning.
const grace = 10 * time.Second

// Output runs a command and returns its standard output. An error names the
// command and holds its standard error.
func Output(ctx context.Context, env []string, command ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, grace
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), cmp.Or(context.Cause(ctx), err), stderr.String())
	}
	fmt.Fprint(os.Stderr, stderr.String())
	return strings.TrimSpace(string(out)), nil
}
