//go:build rigs

package rigs

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

const (
	// pmiBodyVariable has the test binary run one of pmiBodies.
	pmiBodyVariable = "RIG_PMI_BODY"
	// pmiPatience outlasts the time that srun waits for a host that does not answer.
	pmiPatience = 90 * time.Second
)

// pmiSocket names the launcher's socket, as /proc does.
var pmiSocket, _ = os.Readlink("/proc/self/fd/" + os.Getenv("PMI_FD"))

func init() {
	if name := os.Getenv(pmiBodyVariable); name != "" {
		if name, joining := strings.CutPrefix(name, "Join "); joining {
			fmt.Println("returned:", mpi.Join(context.Background(), pmiBodies[name]))
			os.Exit(3)
		}
		mpi.Main(pmiBodies[name])
		os.Exit(0)
	}
}

// pmiOn is a body in which one rank acts while the others wait for it, without
// having exchanged anything.
func pmiOn(rank int, act func(*mpi.Comm) error) func(*mpi.Comm) error {
	return func(c *mpi.Comm) error {
		if c.Rank() == rank {
			return act(c)
		}
		<-c.Context().Done()
		return nil
	}
}

func pmiExit(status int) func(*mpi.Comm) error {
	return func(*mpi.Comm) error { os.Exit(status); return nil }
}

func pmiBoom(*mpi.Comm) error { return errors.New("boom") }

var pmiBodies = map[string]func(*mpi.Comm) error{
	"routes": func(c *mpi.Comm) error {
		line := fmt.Sprint(c.Rank(), " ", c.Hostname())
		for peer := range c.Size() {
			line += " " + c.Route(peer)[0].Transport
		}
		fmt.Println(line)
		return c.Barrier()
	},
	"size": func(c *mpi.Comm) error { fmt.Println("size", c.Size()); return nil },
	"parent": func(c *mpi.Comm) error {
		child := exec.Command("sh", "-c", `ls -l /proc/$$/fd | grep -F "${1:-no socket}"; env | grep -E '^PMIX_(RANK|NAMESPACE|SERVER)'; exec "$0"`,
			os.Args[0], pmiSocket)
		child.Env, child.Stdout = append(os.Environ(), pmiBodyVariable+"=size"), os.Stdout
		return errors.Join(child.Run(), c.Barrier())
	},
	"again": func(*mpi.Comm) error { return mpi.Join(context.Background(), pmiBoom) },
	"wait": func(c *mpi.Comm) error {
		err := c.Barrier()
		fmt.Println(os.Getpid())
		<-c.Context().Done()
		return err
	},
	"error":       pmiOn(4, pmiBoom),
	"all fail":    pmiBoom,
	"panic":       pmiOn(4, func(*mpi.Comm) error { panic("boom") }),
	"Abort":       pmiOn(4, func(c *mpi.Comm) error { return c.Abort(42) }),
	"exit 3":      pmiOn(4, pmiExit(3)),
	"exit 0":      pmiOn(4, pmiExit(0)),
	"root exit 0": pmiOn(0, pmiExit(0)),
	"kill":        pmiOn(4, func(*mpi.Comm) error { return syscall.Kill(os.Getpid(), syscall.SIGKILL) }),
	"stop": pmiOn(4, func(c *mpi.Comm) error {
		return errors.Join(syscall.Kill(os.Getpid(), syscall.SIGSTOP), pmiOn(-1, nil)(c))
	}),
	"slow rank": func(c *mpi.Comm) error {
		if c.Rank() == 0 {
			return pmiBoom(c)
		}
		time.Sleep(8 * time.Second)
		return nil
	},
	"deaf ranks": func(c *mpi.Comm) error {
		if c.Rank() != 4 {
			time.Sleep(time.Hour)
		}
		return c.Abort(42)
	},
}

func pmiPeer(t *testing.T, variable, program string) string {
	prefix := os.Getenv(variable)
	require.NotEmpty(t, prefix, "%s must name the directory that holds bin/%s", variable, program)
	return filepath.Join(prefix, "bin", program)
}

// A pmiLauncher is the words before a program that start it twice on each of three nodes.
type pmiLauncher []string

// A pmiJob is a launcher that has been started.
type pmiJob struct {
	*exec.Cmd
	ctx    context.Context
	stdout *bufio.Scanner
	stderr strings.Builder
}

func (l pmiLauncher) start(t *testing.T, variables []string, program ...string) *pmiJob {
	ctx, cancel := context.WithTimeout(t.Context(), pmiPatience)
	t.Cleanup(cancel)
	j := &pmiJob{Cmd: exec.CommandContext(ctx, l[0], slices.Concat(l[1:], program)...), ctx: ctx}
	j.Env, j.Stderr, j.WaitDelay = append(os.Environ(), variables...), &j.stderr, time.Second
	// If killed, srun would leave its nodes allocated, and the jobs that wait for them would hang too.
	j.Cancel = func() error { return j.Process.Signal(syscall.SIGTERM) }
	stdout, err := j.StdoutPipe()
	require.NoError(t, err)
	j.stdout = bufio.NewScanner(stdout)
	require.NoError(t, j.Start())
	context.AfterFunc(ctx, func() { _ = stdout.Close() })
	return j
}

func (l pmiLauncher) body(t *testing.T, name string, variables ...string) *pmiJob {
	self, err := os.Executable()
	require.NoError(t, err)
	return l.start(t, append(variables, pmiBodyVariable+"="+name), self)
}

// wait returns the rest of the output, as sorted lines, and the status.
func (j *pmiJob) wait(t *testing.T) (lines []string, status int) {
	for j.stdout.Scan() {
		lines = append(lines, j.stdout.Text())
	}
	_ = j.Wait() // the status tells
	require.NoError(t, j.ctx.Err(), "the job hangs: %s", &j.stderr)
	slices.Sort(lines)
	return lines, j.ProcessState.ExitCode()
}

func (j *pmiJob) succeeds(t *testing.T) []string {
	lines, status := j.wait(t)
	require.Zero(t, status, "%s%s", &j.stderr, lines)
	require.Empty(t, j.stderr.String())
	return lines
}

// fails requires that status, or any but 0 for -1, and one cause that matches.
func (j *pmiJob) fails(t *testing.T, want int, cause string) {
	_, status := j.wait(t)
	require.NotZero(t, status, &j.stderr)
	if want >= 0 {
		require.Equal(t, want, status, &j.stderr)
	}
	require.Regexp(t, "mpi: .*"+cause, j.stderr.String())
	require.Equal(t, 1, strings.Count(j.stderr.String(), "mpi: "), &j.stderr)
}

// TestPMI starts itself again in a cluster of its own, which has Slurm.
func TestPMI(t *testing.T) {
	hydra := pmiPeer(t, "RIG_MPICH", "mpiexec")
	if !inOwnCluster(t, "-n 3 --slurm", 2, "../benchmarks/cg") {
		return
	}

	t.Run("plain srun", func(t *testing.T) {
		j := pmiLauncher{"srun", "-N", "3", "-n", "3"}.body(t, "size")
		lines, status := j.wait(t)
		require.Empty(t, lines)
		require.Equal(t, 2, status, &j.stderr)
		require.Contains(t, j.stderr.String(), `use "mpirun-go -n 3 PROGRAM", "srun --mpi=pmix PROGRAM", "srun --mpi=pmi2 PROGRAM"`)
	})
	t.Run("Hydra on one host", func(t *testing.T) {
		for range 10 { // Hydra races the surviving task
			pmiLauncher{hydra, "-n", "2"}.body(t, "root exit 0").fails(t, 1, "lost rank 0 on node1")
		}
		pmiLauncher{hydra, "-n", "12"}.body(t, "exit 3").fails(t, 3, "lost rank 4 on node1")
		require.Equal(t, []string{"size 1"}, pmiLauncher{hydra, "-n", "1"}.body(t, "size").succeeds(t))
	})
	t.Run("Hydra", func(t *testing.T) {
		pmiSuite(t, pmiLauncher{hydra, "-hosts", "node1,node2,node3", "-ppn", "2", "-n", "6"})
	})
	t.Run("Slurm", func(t *testing.T) {
		// Slurm frees a job's nodes after srun has returned, and without --quiet the next srun says that it waits for them.
		pmiSuite(t, pmiLauncher{"srun", "--quiet", "--mpi=pmi2", "-N", "3", "--ntasks-per-node", "2"})
	})
}

// pmiRoutes is what the body "routes" prints under a pmiLauncher, with so many ranks in each task.
func pmiRoutes(each int) (lines []string) {
	for rank := range 6 * each {
		routes := slices.Repeat([]string{"tcp"}, 6*each)
		node := rank / (2 * each)
		copy(routes[node*2*each:], slices.Repeat([]string{"shm"}, 2*each))
		copy(routes[rank/each*each:], slices.Repeat([]string{"self"}, each))
		lines = append(lines, fmt.Sprintf("%d node%d %s", rank, node+1, strings.Join(routes, " ")))
	}
	return lines
}

func pmiSuite(t *testing.T, l pmiLauncher) {
	const hurried = "MPIGO_PEER_TIMEOUT=3s"
	t.Run("CG", func(t *testing.T) {
		lines := l.start(t, nil, built("cg"), "-class", "S").succeeds(t)
		require.Regexp(t, `Verification\s*=\s*SUCCESSFUL`, lines)
	})
	t.Run("routes", func(t *testing.T) {
		for _, each := range []int{1, 2} {
			require.ElementsMatch(t, pmiRoutes(each), l.body(t, "routes", fmt.Sprint("MPIGO_RANKS_PER_PROCESS=", each)).succeeds(t))
		}
	})
	t.Run("a rank's child is a job of its own", func(t *testing.T) {
		lines := l.body(t, "parent", "MPIGO_RANKS_PER_PROCESS=2").succeeds(t)
		require.Equal(t, slices.Repeat([]string{"size 1"}, 12), lines)
	})
	for _, c := range []struct {
		body, variable string
		status         int
		cause          string
	}{
		{"error", "", 1, "node3: rank 4: boom"},
		{"all fail", "", 1, `rank \d: boom`},
		{"panic", "", 1, "node3: rank 4: panic: boom"},
		{"Abort", "", 42, "node3: rank 4: Abort with code 42"},
		{"deaf ranks", "", 42, "node3: rank 4: Abort with code 42"},
		{"again", "", 1, "can join only once"},
		{"exit 3", "", 3, "lost rank 4 on node3"},
		{"exit 0", "", 1, "lost rank 4 on node3"},
		{"root exit 0", "", 1, "lost rank 0 on node1"},
		{"stop", hurried, -1, "lost rank 4 on node3"},
		{"size", "MPIGO_RANKS_PER_PROCESS=four", 2, `MPIGO_RANKS_PER_PROCESS is "four"`},
		{"size", "MPIGO_EAGER_LIMT=1", 2, `did you mean "eager_limit"`},
	} {
		t.Run(strings.TrimSpace(c.body+" "+c.variable), func(t *testing.T) {
			l.body(t, c.body, strings.Fields(c.variable)...).fails(t, c.status, c.cause)
		})
	}
	t.Run("Join outlasts a failure", func(t *testing.T) {
		lines, status := l.body(t, "Join slow rank").wait(t)
		require.Equal(t, slices.Repeat([]string{"returned: rank 0: boom"}, 6), lines)
		require.Equal(t, 3, status)
	})
	t.Run("Join has a stopped task killed once it has exited", func(t *testing.T) {
		l.body(t, "Join stop", hurried).fails(t, -1, "lost rank 4 on node3")
	})
	t.Run("kill", func(t *testing.T) {
		j := l.body(t, "kill")
		lines, status := j.wait(t)
		require.NotZero(t, status)
		// Hydra reports a signal itself, and may kill the others before they do.
		require.Regexp(t, "mpi: .*lost rank 4 on node3|PID \\d+ RUNNING AT node3", fmt.Sprint(&j.stderr, lines))
		require.LessOrEqual(t, strings.Count(j.stderr.String(), "mpi: "), 1, &j.stderr)
	})
	// This is last, because Slurm does not soon trust the node again.
	t.Run("silent host", func(t *testing.T) {
		j := l.body(t, "wait", hurried)
		pids := j.pids(t)
		on(t, "switch", "ip link set node3-eth0 nomaster")
		defer func() {
			on(t, "switch", "ip link set node3-eth0 master br0")
			for _, node := range []string{"node1", "node2", "node3"} {
				on(t, node, "ip neighbour flush dev eth0")
			}
		}()
		j.fails(t, -1, "lost rank [45] on node3.*timeout of 3s")
		pmiAwaitExit(t, pids)
	})
}

// pids returns those of the six tasks, once they have joined and run the body "wait".
func (j *pmiJob) pids(t *testing.T) (pids []int) {
	for range 6 {
		require.True(t, j.stdout.Scan())
		pid, err := strconv.Atoi(j.stdout.Text())
		require.NoError(t, err)
		pids = append(pids, pid)
	}
	return pids
}

func pmiAwaitExit(t *testing.T, pids []int) {
	for _, pid := range pids {
		require.Eventually(t, func() bool {
			_, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)) // a zombie has none
			return err != nil
		}, patience, 10*time.Millisecond, "process %d outlives its job", pid)
	}
}
