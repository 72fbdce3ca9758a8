package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/internal/launch"
)

// processFlags are about the streams of processes, and how they are run and ended.
var processFlags = []flag{
	{
		names: []string{"--stdin"}, values: "RANK|all|none", set: setStdin,
		help: "the rank whose process reads standard input, by default 0; the other processes get end of file",
	},
	{
		names: []string{"--tag-output"}, mca: []string{"orte_tag_output"}, set: outputDirective("tag"),
		help: "start each line with `[1,RANK]<stdout>:` or `<stderr>:`",
	},
	{
		names: []string{"-l", "-prepend-rank"},
		set:   func(o *options, _ []string) error { return setTagPattern(o, []string{"[%r] "}) },
		help:  "start each line with `[RANK]`",
	},
	{
		names: []string{"-prepend-pattern"}, values: "PATTERN", set: setTagPattern,
		help: "start each line with this, where %r is the rank, %h the host, %p the host's number and %t the seconds since the start",
	},
	{
		names: []string{"--timestamp-output"}, mca: []string{"orte_timestamp_output"}, set: outputDirective("timestamp"),
		help: "start each line with the time at which the launcher passes it on",
	},
	{
		names: []string{"--merge-stderr-to-stdout"}, mca: []string{"iof_base_redirect_app_stderr_to_stdout"},
		set:  outputDirective("merge-stderr-to-stdout"),
		help: "send each process's standard error where its standard output goes",
	},
	{
		names: []string{"--output-filename", "--output-directory"}, mca: []string{"orte_output_filename"}, values: "DIR[:nocopy,nojobid]",
		set:  func(o *options, v []string) error { return setOutputDirectory(&o.job.Streams, v[0]) },
		help: "also write each rank's output to `DIR/1/rank.RANK/stdout` and `stderr`",
	},
	{
		names: []string{"--output"}, values: "LIST", set: setOutput,
		help: "any of tag, tag-fullname, rank, timestamp, merge-stderr-to-stdout, dir=DIR and file=NAME; add :nocopy to write only to the files, or :raw not to wait for the ends of lines",
	},
	{
		names: []string{"-outfile-pattern", "-outfile"}, values: "PATTERN",
		set:  func(o *options, v []string) error { return setFilePattern(&o.job.OutFile, v[0]) },
		help: "write standard output only to this file, where %r is the rank, %h the host and %p the host's number",
	},
	{
		names: []string{"-errfile-pattern", "-errfile"}, values: "PATTERN",
		set:  func(o *options, v []string) error { return setFilePattern(&o.job.ErrFile, v[0]) },
		help: "like -outfile-pattern, for standard error",
	},
	{
		names: []string{"-ordered-output"},
		help:  "no effect: the lines of different processes never mix",
	},
	{
		names: []string{"-print-all-exitcodes"},
		set:   func(o *options, _ []string) error { o.job.PrintStatuses = true; return nil },
		help:  "print the exit status of every process at the end",
	},
	{
		names: []string{"--forward-signals"}, mca: []string{"ess_base_forward_signals", "ess_hnp_forward_signals"}, values: "LIST",
		set:  checkForwarded,
		help: "no effect; it may list only the signals that are always passed on: " + strings.Join(forwarded, ", "),
	},
	{
		mca: []string{"orte_abort_on_non_zero_status"}, values: "BOOLEAN", set: checkAbortOnStatus,
		help: "no effect if true: a process that exits with a status other than 0 always ends the job",
	},
	{
		names: []string{"--stream-buffering"}, values: "MODE", treatment: ignored,
		help: "it sets the buffering of C's streams, and Go's have none",
	},
	{
		names: []string{"--xml"}, mca: []string{"orte_xml_output"}, treatment: refused,
		help: noXML,
	},
	{
		names: []string{"--xml-file"}, mca: []string{"orte_xml_file"}, values: "FILE", treatment: refused,
		help: noXML,
	},
	{
		names: []string{"--xterm"}, mca: []string{"orte_xterm"}, values: "RANKS", treatment: refused,
		help: `make the terminal a wrapper, as in "mpirun-go -n 2 xterm -e PROGRAM", or use --output-filename`,
	},
}

const noXML = "there is no XML output; --tag-output marks each line with its rank and stream, and --output-filename keeps them apart"

func setStdin(o *options, v []string) (err error) {
	switch v[0] {
	case "none":
		o.job.Stdin = launch.NoStdin
	case "all":
		o.job.Stdin = launch.AllStdin
	default:
		if o.job.Stdin, err = strconv.Atoi(v[0]); err != nil || o.job.Stdin < 0 {
			return fmt.Errorf("%q is not a rank, all or none", v[0])
		}
	}
	return nil
}

func setTagPattern(o *options, v []string) (err error) {
	o.job.Tags.Origin, err = launch.ParsePattern(v[0], "rhpgt")
	o.job.Tags.Stream = false
	return err
}

func setFilePattern(r *launch.Redirection, text string) (err error) {
	if text == "" {
		return errors.New("it names no file")
	}
	r.Copy = false
	r.Path, err = launch.ParsePattern(text, "rhpg")
	return err
}

// forwarded are the signals that the launcher passes on.
var forwarded = []string{"HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "TSTP", "CONT"}

func checkForwarded(_ *options, v []string) error {
	for name := range strings.SplitSeq(v[0], ",") {
		if !slices.Contains(forwarded, strings.TrimPrefix(strings.ToUpper(name), "SIG")) {
			return fmt.Errorf("%q is not supported: the signals that are passed on are always %s; name only those", name, strings.Join(forwarded, ", "))
		}
	}
	return nil
}

func checkAbortOnStatus(_ *options, v []string) error {
	if slices.Contains([]string{"1", "t", "true", "y", "yes", "enabled"}, strings.ToLower(v[0])) {
		return nil
	}
	return errors.New(`a process that exits with a status other than 0 always ends the job; end a script with "|| true", ` +
		"or give an mpigo program mpi.WithRecovery")
}
