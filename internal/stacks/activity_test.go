package stacks

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLocationSkipsWhatTheLibraryCalls(t *testing.T) {
	for user, want := range map[string]string{"main.body": "main.body", "ink/solver.Body": "solver.Body", "example.com/ink.Body": "ink.Body"} {
		var stack []*frame
		for _, function := range []string{
			"syscall.Syscall", "internal/poll.(*FD).Write", "os.(*File).Write", module + "runtime.(*stdout).Write",
			"fmt.Fprintln", user, module + "mpi.Run.func1", module + "actors.(*Rank).run",
		} {
			stack = append(stack, &frame{function, Site{"x.go", 1}})
		}
		require.Equal(t, want+", at x.go:1", describeLocation(stack))
	}
}

func TestAWaitForTheDiskIsNotBlocked(t *testing.T) {
	for call, want := range map[string]Activity{
		module + "mpi/mpiio.Save[...]": {"in mpiio.Save", Site{"x.go", 1}, false},
		"main.save":                    {joining, Site{"x.go", 1}, true},
	} {
		var stack []*frame
		for _, function := range []string{"runtime.gopark", "sync.runtime_SemacquireWaitGroup", "sync.(*WaitGroup).Wait", call, "main.body"} {
			stack = append(stack, &frame{function, Site{"x.go", 1}})
		}
		require.Equal(t, want, activityOf(stack))
	}
}
