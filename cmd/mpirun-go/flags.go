package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/launch"
	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/internal/suggest"
)

// A flag takes a fixed number of values. The standard library's parser cannot,
// as --mca has two.
type flag struct {
	names  []string // any may be written with one dash or two
	values string   // their names, one word each
	set    func(o *options, values []string) error
}

// A givenFlag is one on the command line.
type givenFlag struct {
	*flag
	typed string // which of its names
}

var flags = []flag{
	{[]string{"-n", "-np"}, "RANKS", func(o *options, v []string) (err error) {
		o.program().Ranks, err = parseRanks(v[0])
		return err
	}},
	{[]string{"-x"}, "NAME[=VALUE]", export},
	{[]string{"-genv"}, "NAME VALUE", exportToAll},
	{[]string{"--wdir"}, "DIR", setDir},
	{[]string{"--ranks-per-process"}, "RANKS", func(o *options, v []string) (err error) {
		o.job.RanksPerProcess, err = parseRanks(v[0])
		return err
	}},
	{[]string{"--mca"}, "NAME VALUE", func(o *options, v []string) error {
		if name, value, joined := strings.Cut(v[0], "="); joined {
			return fmt.Errorf("the name and the value are two words: --mca %s %s", name, value)
		}
		o.mca = append(o.mca, params.Setting{Name: v[0], Value: v[1], Origin: "--mca"})
		return nil
	}},
	{[]string{"--check"}, "", turnOn("check")},
	{[]string{"--stats"}, "", turnOn("stats")},
	{[]string{"--simulate"}, "PLATFORM", setPlatform},
	{[]string{"--seed"}, "NUMBER", setSeed},
	{[]string{"--stdin"}, "RANK|none", setStdin},
	{[]string{"--timeout"}, "DURATION", setTimeout},
	{[]string{"--bind-to"}, "none|core", setBinding},
	{[]string{"--tag-output"}, "", func(o *options, _ []string) error { o.job.Tags = launch.OpenMPITags; return nil }},
	{[]string{"-l", "-prepend-rank"}, "", func(o *options, _ []string) error { o.job.Tags = launch.HydraTags; return nil }},
	{[]string{"--host", "-H", "-hosts"}, "HOST[:SLOTS],...", addHosts},
	{[]string{"--hostfile", "-f", "--machinefile"}, "FILE", setHostfile},
	{[]string{"-N", "-ppn", "-npernode"}, "RANKS", func(o *options, v []string) (err error) {
		o.job.Mapping.PerHost, err = parseRanks(v[0])
		return err
	}},
	{[]string{"--map-by"}, "slot|node", setMapping},
	{[]string{"--oversubscribe"}, "", func(o *options, _ []string) error { o.job.Mapping.Oversubscribe = true; return nil }},
	{[]string{"--launcher-exec"}, "COMMAND", setAgent},
	{[]string{"--preload-binary"}, "", func(o *options, _ []string) error { o.job.Preload = true; return nil }},
	{[]string{"--allow-run-as-root"}, "", func(*options, []string) error { return nil }},
	{[]string{"--display-map"}, "", func(o *options, _ []string) error { o.job.DisplayMap = true; return nil }},
	{[]string{"--version", "-V"}, "", func(o *options, _ []string) error { o.version = true; return nil }},
	{[]string{"--help", "-h"}, "", func(o *options, _ []string) error { o.help = true; return nil }},
}

// turnOn returns the action of a flag that stands for a parameter.
func turnOn(name string) func(*options, []string) error {
	return func(o *options, _ []string) error {
		o.mca = append(o.mca, params.Setting{Name: name, Value: "on", Origin: "--" + name})
		return nil
	}
}

func parseRanks(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > bootstrap.MaxRanks {
		return 0, fmt.Errorf("%q is not a number of ranks from 1 to %d", text, bootstrap.MaxRanks)
	}
	return n, nil
}

func export(o *options, v []string) error {
	p := o.program()
	name, _, assigns := strings.Cut(v[0], "=")
	p.Exported = append(p.Exported, name)
	switch {
	case name == "":
		return fmt.Errorf("%q has no name", v[0])
	case assigns:
		p.Env = append(p.Env, v[0])
	case !slices.ContainsFunc(p.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }):
		fmt.Fprintf(os.Stderr, "mpirun-go: warning: -x %s: no such variable is set\n", name)
	}
	return nil
}

func exportToAll(o *options, v []string) error {
	if strings.HasPrefix(v[0], "=") || v[0] == "" {
		return fmt.Errorf("%q has no name", v[0])
	}
	o.global = append(o.global, strings.Join(v, "="))
	return nil
}

func setDir(o *options, v []string) error {
	o.program().Dir = v[0]
	if v[0] == "" {
		return errors.New("it names no directory")
	}
	return nil
}

func setStdin(o *options, v []string) (err error) {
	if v[0] == "none" {
		o.job.Stdin = launch.NoStdin
		return nil
	}
	o.job.Stdin, err = strconv.Atoi(v[0])
	if err != nil || o.job.Stdin < 0 {
		return fmt.Errorf("%q is not a rank or none", v[0])
	}
	return nil
}

func setTimeout(o *options, v []string) (err error) {
	if o.job.Timeout, err = params.ParseDuration(v[0]); err != nil {
		return fmt.Errorf("%q is %w", v[0], err)
	}
	if o.job.Timeout < 0 {
		return fmt.Errorf("%q is negative", v[0])
	}
	return nil
}

func setBinding(o *options, v []string) error {
	if v[0] != "none" && v[0] != "core" {
		return fmt.Errorf("%q is not none or core", v[0])
	}
	o.job.BindToCores = v[0] == "core"
	return nil
}

// parseFlags returns what follows the flags.
func (o *options) parseFlags(args []string) ([]string, error) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if args[0] == "--" {
			return args[1:], nil
		}
		name, first, attached := strings.Cut(args[0], "=")
		f, err := lookUp(name)
		if err != nil {
			return nil, err
		}
		count := len(strings.Fields(f.values))
		args = args[1:]
		if attached {
			args = append([]string{first}, args...)
		}
		if f.names[0] == "-genv" && len(args) > 0 && strings.Contains(args[0], "=") {
			count = 1 // Hydra takes NAME=VALUE as well
		}
		switch {
		case attached && count == 0:
			return nil, fmt.Errorf("%s takes no value", name)
		case len(args) < count:
			return nil, fmt.Errorf("%s needs %s", name, f.values)
		}
		if err := f.set(o, args[:count]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		o.given, args = append(o.given, givenFlag{f, name}), args[count:]
	}
	return args, nil
}

func lookUp(typed string) (*flag, error) {
	bare := func(name string) string { return strings.TrimLeft(name, "-") }
	var names, bareNames []string
	for i, f := range flags {
		for _, name := range f.names {
			if bare(name) == bare(typed) {
				return &flags[i], nil
			}
			names, bareNames = append(names, name), append(bareNames, bare(name))
		}
	}
	if near, ok := suggest.Near(bare(typed), bareNames); ok {
		return nil, fmt.Errorf("there is no flag %s; did you mean %s?", typed, names[slices.Index(bareNames, near)])
	}
	return nil, fmt.Errorf("there is no flag %s", typed)
}
