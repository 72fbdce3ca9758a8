package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/launch/hosts"
)

// placementFlags say on which hosts and CPUs the ranks run.
var placementFlags = slices.Concat(hostFlags, mappingFlags, bindingFlags, displayFlags)

var hostFlags = []flag{
	{names: []string{"--host", "-H"}, values: "HOST[:SLOTS],...", set: addHosts(hosts.OpenMPI),
		help: "the program's hosts, with ranges such as node[01-16]; if there is also a hostfile, the list selects from it"},
	{names: []string{"-hosts", "-hostlist", "-machines", "-machinelist"}, values: "HOST[:SLOTS],...", set: addHosts(hosts.Hydra),
		help: "like --host, but start again at the first host when all slots are full"},
	{names: []string{"--hostfile", "--machinefile", "-machine"}, values: "FILE", set: setHostfile(hosts.OpenMPI),
		help: "the program's hosts, one on each line, as HOST, HOST:4 or HOST slots=4"},
	{names: []string{"-f"}, values: "FILE", set: setHostfile(hosts.Hydra),
		help: "like --hostfile, but take the lines in order, as Hydra does"},
	{variables: []string{"HYDRA_HOST_FILE"}, values: "FILE",
		set:  func(o *options, v []string) error { o.job.Hostfiles.Hydra = v[0]; return nil },
		help: "the hostfile of a job that names no hosts; a line without a count is one slot"},
	{variables: []string{"I_MPI_HYDRA_HOST_FILE"}, values: "FILE",
		set:  func(o *options, v []string) error { o.job.Hostfiles.Intel = v[0]; return nil },
		help: "the hostfile of a job that names no hosts"},
	{names: []string{"--default-hostfile"}, mca: []string{"prte_default_hostfile", "orte_default_hostfile"}, values: "FILE", set: setDefaultHostfile,
		help: "the hostfile of a job that names no hosts and has no allocation; none means no file"},
	{mca: []string{"prte_default_dash_host", "orte_default_dash_host"}, values: "HOST[:SLOTS],...", set: addHosts(hosts.OpenMPI),
		yieldsTo: []string{"--host", "-hosts", "--hostfile", "-f"}, help: "the same as --host"},
	{names: []string{"--add-host", "--add-hostfile"}, values: "HOSTS", treatment: refused,
		help: "a job's hosts are fixed at its start; name all of them with --host or --hostfile"},
	{names: []string{"-order-nodes"}, values: "ORDER", treatment: refused, help: "put the hosts in that order in the hostfile"},
	{names: []string{"-rankmap"}, values: "MAP", treatment: refused, help: "name the host of each rank with --rankfile, or with --map-by seq"},
}

// placementOptions is what placementFlags keep until the command line is complete.
type placementOptions struct {
	named     map[int]*namedHosts // by program
	hostfiles map[hostfile]*hosts.List
	wholeJob  map[string]string // the value of each flag that holds for all programs

	strategyFlag, patternFlag string // those that have set these parts of the mapping
}

func setDefaultHostfile(o *options, v []string) error {
	o.job.Hostfiles.Default = v[0]
	if v[0] == "none" {
		o.job.Hostfiles.Default = ""
	}
	return nil
}

// forWholeJob guards a setting that Open MPI or Intel MPI would take for one program alone. A later
// program may repeat it, but not change it.
func forWholeJob(setting string, set func(o *options, value string) error) func(*options, []string) error {
	return func(o *options, v []string) error {
		earlier, said := o.wholeJob[setting]
		if said && len(o.job.Programs) > 1 && !strings.EqualFold(earlier, v[0]) {
			return fmt.Errorf("it holds for all programs, and is %q already; give each program its own --host, or use --rankfile", earlier)
		}
		if o.wholeJob == nil {
			o.wholeJob = make(map[string]string)
		}
		o.wholeJob[setting] = v[0]
		return set(o, v[0])
	}
}
