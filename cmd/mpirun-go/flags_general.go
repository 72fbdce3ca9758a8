package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/params"
)

// generalFlags say what the programs are, and what the launcher does with the job as a whole.
var generalFlags = []flag{
	{names: []string{"-n", "-np", "-c"}, values: "RANKS", local: true, set: setRanks,
		help: "how many ranks run the program; by default one for each slot, or 1 if `:` joins several programs"},
	{names: []string{"--wdir", "-wd"}, values: "DIR", local: true, set: setDir,
		help: "the program's working directory; by default the launcher's"},
	{names: []string{"-gwdir"}, values: "DIR", set: func(o *options, v []string) error { o.dir = v[0]; return checkDir(v[0]) },
		help: "the working directory of every program that has no --wdir"},
	{names: []string{"--path"}, values: "DIR[:DIR...]", local: true, set: setPath,
		help: "look for the program in these directories of the launcher's host before those of PATH"},
	{names: []string{"--app", "-configfile"}, variables: []string{"HYDRA_CONFIG_FILE"}, values: "FILE",
		help: "read programs and their flags from a [file](#files-of-flags), one on each line"},
	{names: []string{"--timeout"}, values: "DURATION", set: setTimeout,
		help: "end the job after this long, such as 90 (seconds) or 1h30m, and print what its ranks were doing; the build does not count, and 0 means never"},
	{variables: []string{"MPIEXEC_TIMEOUT", "I_MPI_JOB_TIMEOUT", "I_MPI_MPIEXEC_TIMEOUT"}, yieldsTo: []string{"--timeout"},
		values: "SECONDS", set: setHydraTimeout, help: "like --timeout; a negative number means never"},
	{names: []string{"--report-state-on-timeout", "--get-stack-traces"},
		help: "no effect: --timeout always prints what the ranks were doing"},
	{names: []string{"--check"}, set: turnOn("check"),
		help: "fail if collectives do not match, a buffer or request is misused, or a message is never received"},
	{names: []string{"--stats"}, set: turnOn("stats"), help: "at the end, print the time spent in each call and the bytes sent by each transport"},
	{names: []string{"--simulate"}, values: "PLATFORM", set: setPlatform, help: "simulate the job, and print the predicted time"},
	{names: []string{"--seed"}, values: "NUMBER", set: setSeed, help: "the random seed of the simulation, from 0 (the default) to 2⁶⁴−1"},
	{names: []string{"--report-pid"}, values: "-|+|FILE", set: func(o *options, v []string) error { o.pidFile = v[0]; return nil },
		help: "write the launcher's process ID to standard output (-), standard error (+) or a file"},
	{names: []string{"--quiet", "-q"}, mca: []string{"orte_execute_quiet", "prte_execute_quiet"},
		set: func(o *options, _ []string) error { o.quiet = true; return nil }, help: "print no notices about ignored settings"},
	{names: []string{"--verbose", "-v"}, set: func(o *options, _ []string) error { o.verbose = true; return nil },
		help: "before the job starts, print the variables that the launcher follows, and each program with its parameters"},
	{names: []string{"--allow-run-as-root"},
		variables: []string{"OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "PRTE_ALLOW_RUN_AS_ROOT", "PRTE_ALLOW_RUN_AS_ROOT_CONFIRM"},
		help:      "no effect: root may always run a job"},
	{names: []string{"--version", "-V", "-info"}, help: "print the version"},
	{names: []string{"--help", "-h"}, help: "print the common flags"},
}

// turnOn returns the action of a flag that stands for a parameter.
func turnOn(name string) func(*options, []string) error {
	return func(o *options, _ []string) error {
		o.mca = append(o.mca, params.Setting{Name: name, Value: "on", Origin: "--" + name})
		return nil
	}
}

func setRanks(o *options, v []string) (err error) {
	o.program().Ranks, err = parseRanks(v[0])
	return err
}

func parseRanks(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > bootstrap.MaxRanks {
		return 0, fmt.Errorf("%q is not a number of ranks from 1 to %d", text, bootstrap.MaxRanks)
	}
	return n, nil
}

func setDir(o *options, v []string) error {
	o.program().Dir = v[0]
	return checkDir(v[0])
}

func checkDir(dir string) error {
	if dir == "" {
		return errors.New("it names no directory")
	}
	return nil
}

func setPath(o *options, v []string) error {
	command := o.program().Command
	if len(command) == 0 || filepath.Base(command[0]) != command[0] {
		return nil
	}
	for _, dir := range filepath.SplitList(v[0]) {
		candidate, err := filepath.Abs(filepath.Join(dir, command[0]))
		if err != nil {
			return err
		}
		if found, err := exec.LookPath(candidate); err == nil {
			o.program().Command = append([]string{found}, command[1:]...)
			break
		}
	}
	return nil
}

func setTimeout(o *options, v []string) (err error) {
	if o.job.Timeout, err = parseDuration(v[0]); err == nil && o.job.Timeout < 0 {
		return fmt.Errorf("%q is negative", v[0])
	}
	return err
}

func setHydraTimeout(o *options, v []string) error {
	timeout, err := parseDuration(v[0])
	o.job.Timeout = max(timeout, 0)
	return err
}

func parseDuration(text string) (time.Duration, error) {
	d, err := params.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("%q is %w", text, err)
	}
	return d, nil
}

// reportPID carries out --report-pid.
func (o *options) reportPID() (err error) {
	line := fmt.Appendln(nil, os.Getpid())
	switch o.pidFile {
	case "":
	case "-":
		_, err = os.Stdout.Write(line)
	case "+":
		_, err = os.Stderr.Write(line)
	default:
		err = os.WriteFile(o.pidFile, line, 0o666)
	}
	if err != nil {
		return fmt.Errorf("--report-pid: %w", err)
	}
	return nil
}
