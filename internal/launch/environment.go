package launch

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/params"
)

// hostBound matches the variables that describe one host, or one login to it.
var hostBound = []string{
	"HOME", "USER", "LOGNAME", "SHELL", "PWD", "HOST", "HOSTNAME", "TMPDIR", "DISPLAY", "XAUTHORITY", "KRB5CCNAME",
	"SSH_*", "XDG_*", "SLURM_*", "SLURMD_*", "*_VISIBLE_DEVICES",
}

// portableEnv returns the part of the program's environment that goes to other hosts.
func (p *Program) portableEnv() []string {
	return slices.DeleteFunc(slices.Clone(p.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(p.Exported, name) && slices.ContainsFunc(hostBound, func(pattern string) bool {
			matched, _ := path.Match(pattern, name) // the patterns are well formed
			return matched
		})
	})
}

// loginEnv returns the part of a daemon's environment that lies under the job's.
// Parameters come from the launcher alone, so that all hosts agree on them.
func loginEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return len(params.FromEnvironment([]string{entry})) > 0 })
}
