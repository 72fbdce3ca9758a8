//go:build rigs && !verbs

package rigs

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// inGuest runs a test binary that must pass, and returns the names of the tests
// that have passed and that were skipped, one to a line.
func inGuest(t *testing.T, binary string, args ...string) (passed, skipped string) {
	// More jobs at once would not fit the guest's memory with libfabric's buffers.
	guest := exec.Command("./verbs-vm", append([]string{binary, "-test.v", "-test.timeout=10m", "-test.parallel=2"}, args...)...)
	guest.Env = append(os.Environ(), insideVariable+"=1", "VERBS_VM_CPUS=2") // the sizes of jobs follow the cores
	out, err := guest.CombinedOutput()
	require.NoError(t, err, "%s", out)
	names := make(map[string][]string)
	for _, m := range regexp.MustCompile(`(?m)^( *)--- (PASS|SKIP): (\S+).*`).FindAllStringSubmatch(string(out), -1) {
		names[m[2]] = append(names[m[2]], m[3])
		if m[1] == "" || m[2] == "SKIP" {
			t.Log(m[0])
		}
	}
	return strings.Join(names["PASS"], "\n"), strings.Join(names["SKIP"], "\n")
}

// suiteInGuest runs the named tests of ./mpi on one layout. A star stands for any subtest.
func suiteInGuest(t *testing.T, binary, layout string, names []string) {
	run := strings.NewReplacer("/", "$/^", "|", "$|^", "*", ".*").Replace(strings.Join(names, "|"))
	passed, skipped := inGuest(t, binary, "-layout="+layout, "-test.run=^"+run+"$")
	for _, name := range names {
		require.Regexp(t, "(?m)^"+strings.ReplaceAll(name, "*", ".*")+"$", passed)
	}
	require.Empty(t, skipped)
}
