package main

import (
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/internal/suggest"
	"github.com/mpigo/mpigo/runtime/bootstrap"
	"github.com/mpigo/mpigo/runtime/params"
)

// options is a checked command line.
type options struct {
	help, version, info bool

	ranks   int
	command []string // the program and its arguments
	env     []string // its environment, with the parameters

	mca      []params.Setting
	settings []params.Setting // from the environment and then from --mca
	values   *params.Values
}

// A flag takes a fixed number of values. The standard library's parser cannot,
// as --mca has two.
type flag struct {
	names  []string // any may be written with one dash or two
	values string   // their names, one word each
	set    func(o *options, values []string) error
}

var flags = []flag{
	{[]string{"-n", "-np"}, "RANKS", setRanks},
	{[]string{"-x"}, "NAME[=VALUE]", export},
	{[]string{"--mca"}, "NAME VALUE", func(o *options, v []string) error {
		o.mca = append(o.mca, params.Setting{Name: v[0], Value: v[1], Origin: "--mca"})
		return nil
	}},
	{[]string{"--version", "-V"}, "", func(o *options, _ []string) error { o.version = true; return nil }},
	{[]string{"--help", "-h"}, "", func(o *options, _ []string) error { o.help = true; return nil }},
}

func setRanks(o *options, v []string) (err error) {
	if o.ranks, err = strconv.Atoi(v[0]); err != nil || o.ranks < 1 || o.ranks > bootstrap.MaxRanks {
		return fmt.Errorf("%q is not a number of ranks from 1 to %d", v[0], bootstrap.MaxRanks)
	}
	return nil
}

func export(o *options, v []string) error {
	switch name, _, assigns := strings.Cut(v[0], "="); {
	case name == "":
		return fmt.Errorf("%q has no name", v[0])
	case assigns:
		o.env = append(o.env, v[0])
	case !slices.ContainsFunc(o.env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }):
		fmt.Fprintf(os.Stderr, "mpirun-go: warning: -x %s: no such variable is set\n", name)
	}
	return nil
}

func parse(args, environ []string) (*options, error) {
	o := &options{ranks: goruntime.GOMAXPROCS(0), env: environ}
	args, err := o.parseFlags(args)
	if err == nil && len(args) > 0 && args[0] == "info" {
		o.info = true
		if args, err = o.parseFlags(args[1:]); err == nil && len(args) > 0 {
			err = fmt.Errorf("info takes no argument such as %q; to run a program of that name, write ./info", args[0])
		}
	}
	switch o.command = args; {
	case err != nil || o.help || o.version:
		return o, err
	case len(args) == 0 && !o.info:
		return nil, errors.New("no program was given")
	}

	o.settings = append(params.FromEnvironment(o.env), o.mca...)
	if o.values, err = params.Resolve(o.settings); err != nil {
		return nil, err
	}
	for _, s := range o.mca {
		o.env = append(o.env, params.Variable(s.Name)+"="+s.Value)
	}
	return o, nil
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
		if args = args[1:]; attached {
			args = append([]string{first}, args...)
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
		args = args[count:]
	}
	return args, nil
}

func lookUp(typed string) (*flag, error) {
	var all []string
	for i, f := range flags {
		for _, name := range f.names {
			if strings.TrimLeft(name, "-") == strings.TrimLeft(typed, "-") {
				return &flags[i], nil
			}
			all = append(all, name)
		}
	}
	return nil, fmt.Errorf("there is no flag %s; did you mean %s?", typed, suggest.Nearest(typed, all))
}
