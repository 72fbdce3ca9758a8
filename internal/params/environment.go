package params

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/suggest"
)

const prefix = "MPIGO_"

// RanksVariable holds the number of ranks of a job in one process.
const RanksVariable = prefix + "NP"

// RanksPerProcessVariable holds the number of ranks in each task of another launcher.
const RanksPerProcessVariable = prefix + "RANKS_PER_PROCESS"

// JobPrefix starts the variables by which mpirun-go tells a process its place.
const JobPrefix = prefix + "JOB_"

func reserved(variable string) bool {
	return variable == RanksVariable || variable == RanksPerProcessVariable || strings.HasPrefix(variable, JobPrefix)
}

// Variable returns the environment variable that sets a parameter.
func Variable(name string) string { return prefix + strings.ToUpper(Canonical(name)) }

// FromEnvironment returns the settings in a list of NAME=VALUE. An empty variable counts as unset.
// A variable that nearly names a parameter is returned, so that Resolve refuses it. Any other is
// ignored.
func FromEnvironment(environ []string) []Setting {
	var settings []Setting
	for _, entry := range environ {
		variable, value, _ := strings.Cut(entry, "=")
		name, prefixed := strings.CutPrefix(variable, prefix)
		name = strings.ToLower(name)
		if prefixed && value != "" && !reserved(variable) && resemblesParameter(name) {
			settings = append(settings, Setting{name, value, "environment variable " + variable})
		}
	}
	return settings
}

// serviceLink matches the ends of the names that Kubernetes gives every pod for
// each service of its namespace. With a service called mpigo-transports, one of
// them would pass for a typo.
var serviceLink = regexp.MustCompile(`(^|_)(service_host|service_port(_.+)?|port|port_\d+_(tcp|udp|sctp)(_.+)?)$`)

// resemblesParameter reports whether name is that of a parameter, or a near miss.
func resemblesParameter(name string) bool {
	if slices.Contains(names(), Canonical(name)) {
		return true
	}
	_, near := suggest.Near(name, names())
	return (near || misspellsRanksPerProcess(name)) && !serviceLink.MatchString(name)
}

// misspellsRanksPerProcess reports whether name is a near miss of RanksPerProcessVariable, which
// is not a parameter. Ignoring such a typo would change the size of the job.
func misspellsRanksPerProcess(name string) bool {
	_, near := suggest.Near(name, []string{strings.TrimPrefix(RanksPerProcessVariable, prefix)})
	return near
}
