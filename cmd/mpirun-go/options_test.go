package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/internal/ports"
)

// parseShellLine parses variables and then arguments, as a shell takes them, but without quotes.
func parseShellLine(line string) (*options, error) {
	words := strings.Fields(line)
	i := slices.Index(words, "mpirun")
	return parse(words[i+1:], words[:i])
}

func mustParseShellLine(t *testing.T, line string) *options {
	t.Helper()
	o, err := parseShellLine(line)
	require.NoError(t, err, line)
	return o
}

func TestEverySpellingOfAnMCANameSaysTheSame(t *testing.T) {
	for _, line := range []string{
		"mpirun --mca orte_execute_quiet 1 p", "mpirun -gmca orte_execute_quiet true p", "mpirun --omca orte_execute_quiet yes p",
		"mpirun --prtemca prte_execute_quiet 1 p", "mpirun --pmixmca prte_execute_quiet 1 p",
		"OMPI_MCA_orte_execute_quiet=1 mpirun p", "PRTE_MCA_prte_execute_quiet=1 mpirun p", "OMPI_MCA_orte_execute_quiet=0 mpirun -q p",
	} {
		require.True(t, mustParseShellLine(t, line).quiet, line)
	}
	for _, line := range []string{
		"OMPI_MCA_orte_execute_quiet= mpirun p", "OMPI_MCA_orte_execute_quiet=0 mpirun p",
		"OMPI_MCA_orte_execute_quiet=1 mpirun --mca orte_execute_quiet 0 p",
	} {
		require.False(t, mustParseShellLine(t, line).quiet, line)
	}
}

func TestTheCommandLineWinsOverVariables(t *testing.T) {
	for line, want := range map[string]time.Duration{
		"MPIEXEC_TIMEOUT=5 mpirun p":                     5 * time.Second,
		"MPIEXEC_TIMEOUT=-1 mpirun p":                    0,
		"I_MPI_JOB_TIMEOUT=6 MPIEXEC_TIMEOUT=5 mpirun p": 5 * time.Second,
		"MPIEXEC_TIMEOUT=soon mpirun --timeout 0 p":      0,
		"mpirun -genv I_MPI_JOB_TIMEOUT 7 p":             7 * time.Second,
		"mpirun -x MPIEXEC_TIMEOUT=7 p":                  0,
	} {
		require.Equal(t, want, mustParseShellLine(t, line).job.Timeout, line)
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	for line, want := range map[string]string{
		"mpirun --mca coll_alreduce ring p":              `did you mean "coll_allreduce"?`,
		"mpirun --mca btl_tcp_if_inclde eth0 p":          `did you mean "tcp_if_include"?`,
		"mpirun --mca oob_tcp_if_inclde eth0 p":          `if_include"?`,
		"mpirun --mca orte_default_hostfil h p":          `did you mean "orte_default_hostfile"?`,
		"mpirun --mca pigeon 1 p":                        `there is no parameter "pigeon"; "mpirun-go info" lists them`,
		"MPIEXEC_TIMEOUT=soon mpirun p":                  `MPIEXEC_TIMEOUT: "soon" is not a duration`,
		"OMPI_MCA_orte_execute_quiet=perhaps mpirun p":   `OMPI_MCA_orte_execute_quiet: "perhaps" is not a boolean`,
		"mpirun -env A p":                                `"p" is the value of -env A`,
		"mpirun -env =1 p":                               "has no name",
		"mpirun --append-env PATH /opt p":                "such as PATH[:]",
		"mpirun --append-env PATH[:]=/opt p":             "two words",
		"mpirun –np 2 p":                                 "typographic dash",
		"mpirun -soft":                                   "-soft is not supported: give one size",
		"mpirun --app nowhere":                           "--app: open nowhere",
		"mpirun --mca btl_tcp_port_min_v4 many p":        "from many",
		"mpirun --simulate latency=1s -n 2 --host a,b p": "--host does not go with --simulate",
	} {
		_, err := parseShellLine(line)
		require.ErrorContains(t, err, want, line)
	}
}

func TestWhatWouldChangeTheJobIsRefused(t *testing.T) {
	for line, remedy := range map[string]string{
		"OMPI_MCA_orte_do_not_launch=1 mpirun p": "--display-map",
		"mpirun --gprtemca prte_max_vm_size 2 p": "--host",
		"mpirun --mca btl_base_exclude tcp p":    "transports",
		"mpirun --ppn 4 --cpu-bind=list:1:2 p":   "--rankfile",
		"mpirun --ppn 4 -d 8 --cpu-bind depth p": "PE=",
	} {
		_, err := parseShellLine(line)
		require.ErrorContains(t, err, "is not supported", line)
		require.ErrorContains(t, err, remedy, line)
	}
	o := mustParseShellLine(t, "OMPI_MCA_orte_do_not_launch=0 mpirun --fwd-mpirun-port --pmix-prefix /opt -d p")
	require.Equal(t, []string{"p"}, o.program().Command)
}

func TestSettingsOfOneSubjectShareANotice(t *testing.T) {
	o := mustParseShellLine(t, "OMPI_MCA_coll=^ml OMPI_MCA_unheard_of=1 mpirun --mca coll_hcoll_enable 0 -x OMPI_MCA_coll_ucc_enable=1 p : p")
	require.Len(t, o.preface(), 2)
	require.Contains(t, o.preface()[0], "ignoring OMPI_MCA_coll, OMPI_MCA_coll_ucc_enable, --mca coll_hcoll_enable: ")
	require.Contains(t, o.preface()[1], "ignoring OMPI_MCA_unheard_of: ")
}

func TestAMisspeltVariableOfOpenMPIIsNoInternal(t *testing.T) {
	o := mustParseShellLine(t, "OMPI_MCA_plm_rsh_agnet=rsh mpirun p")
	require.Equal(t, []string{"ignoring OMPI_MCA_plm_rsh_agnet: did you mean OMPI_MCA_plm_rsh_agent?"}, o.preface())
}

func TestProcessesResolveWhatTheLauncherDid(t *testing.T) {
	for _, line := range []string{
		"OMPI_MCA_btl_tcp_port_min_v4=5000 mpirun --mca btl_tcp_port_range_v4 10 p",
		"OMPI_MCA_btl_tcp_if_exclude=lo mpirun -iface eth0 p",
		"OMPI_MCA_btl=self mpirun --mca pml ucx p",
		"OMPI_MCA_btl=self,tcp OMPI_MCA_pml=ucx mpirun --mca pml ob1 p",
		"OMPI_MCA_pml=ucx mpirun --mca btl self,tcp --mca routed direct p",
		"mpirun --mca btl ofi,self p",
	} {
		p := mustParseShellLine(t, line).program()
		values, err := params.Resolve(params.FromEnvironment(p.Env))
		require.NoError(t, err, line)
		require.Equal(t, p.Params.Transports, values.Transports, line)
		require.Equal(t, p.Params.Cluster, values.Cluster, line)
		require.Equal(t, p.Params.OOB, values.OOB, line)
	}
	o := mustParseShellLine(t, "OMPI_MCA_btl_tcp_port_min_v4=5000 mpirun --mca btl_tcp_port_range_v4 10 p")
	require.Equal(t, ports.Range{First: 5000, Last: 5009}, o.program().Params.Ports)
}

func TestParametersAreSetAsOpenMPIsAre(t *testing.T) {
	o := mustParseShellLine(t, "OMPI_MCA_eager_limit=7 OMPI_MCA_stats=1 OMPI_MCA_btl_openib_gid_index=3 "+
		"mpirun --mca check true --mca shm_single_copy 0 --mca btl_openib_if_include mlx5_0:1 p")
	require.Empty(t, o.preface())
	v := o.program().Params
	require.Equal(t, 7, v.EagerLimit)
	require.Equal(t, []bool{true, true, false}, []bool{v.Stats, v.Check, v.SingleCopy})
	require.Equal(t, params.Verbs{VerbsDevices: []string{"mlx5_0:1"}, VerbsGIDIndex: new(uint8(3)), VerbsPaging: true}, v.Verbs)
}

func TestEnvironmentFlags(t *testing.T) {
	type result struct{ env, exported, withheld string }
	for flags, want := range map[string]result{
		"-x A*":                  {"AB=1 AC=2 D=3", "AB AC", ""},
		"-env D own -genv D all": {"AB=1 AC=2 D=own", "D D", ""},
		"--unset-env A*":         {"D=3", "", ""},
		"--prepend-env D[:] 0 --append-env D[;] 4":    {"AB=1 AC=2 D=0:3;4", "D D", ""},
		"--append-env E[:] 4":                         {"AB=1 AC=2 D=3 E=4", "E", ""},
		"-genvnone -x D":                              {"AB=1 AC=2 D=3", "D", "AB AC"},
		"-genvnone -envall":                           {"AB=1 AC=2 D=3", "", ""},
		"-envlist AB,UNSET":                           {"AB=1 AC=2 D=3", "AB", "AC D"},
		"-genvexcl D":                                 {"AB=1 AC=2 D=3", "", "D"},
		"-genv E 5 --mca mca_base_env_list AB;E=4;F=": {"AB=1 AC=2 D=3 F= E=5", "AB E F E", ""},
		"--mca mca_base_env_list E=;+D --mca mca_base_env_list_delimiter +": {"AB=1 AC=2 D=3 E=;", "E D", ""},
	} {
		o := mustParseShellLine(t, "AB=1 AC=2 D=3 mpirun "+flags+" p")
		p := o.program()
		require.Equal(t, want, result{strings.Join(p.Env, " "), strings.Join(p.Exported, " "), strings.Join(p.Withheld, " ")}, flags)
		require.Empty(t, o.preface(), flags)
	}
	o := mustParseShellLine(t, "HYDRA_ENV=none MPIGO_CHECK=on OMPI_MCA_btl=tcp mpirun p")
	require.Equal(t, []string{"HYDRA_ENV"}, o.program().Withheld)
}
