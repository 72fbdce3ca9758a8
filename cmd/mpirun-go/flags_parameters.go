package main

import (
	"cmp"
	"slices"

	"github.com/mpigo/mpigo/internal/launch"
	"github.com/mpigo/mpigo/internal/params"
)

// parameterFlags set the job's parameters.
var parameterFlags = append([]flag{
	{names: []string{"--mca", "-gmca", "--omca", "--gomca", "--prtemca", "--gprtemca", "--pmixmca", "--gpmixmca"}, values: "NAME VALUE",
		set:  setParameter("--mca"),
		help: "set a [parameter](parameters.md), or an MCA name from this page, for every program"},
	{names: []string{"--tune", "-am", "--amca"}, mca: []string{"mca_base_envar_file_prefix", "mca_base_param_file_prefix"},
		values: "FILE,...", help: "read parameters and variables from [files](#files-of-flags)"},
	{names: []string{"-iface"}, values: "INTERFACE",
		set: func(o *options, v []string) error {
			o.mca = append(o.mca, params.Setting{Name: "tcp_if_include", Value: v[0], Origin: "-iface"})
			return nil
		},
		help: "set the parameter tcp_if_include"},
}, aliasFlags()...)

// setParameter returns the action of --mca.
func setParameter(origin string) func(*options, []string) error {
	return func(o *options, v []string) error {
		o.mca = append(o.mca, params.Setting{Name: v[0], Value: v[1], Origin: origin})
		return nil
	}
}

// aliasFlags have no action, because a program follows these names with or without mpirun-go.
func aliasFlags() []flag {
	var rows []flag
	for _, a := range params.Aliases {
		rows = append(rows, flag{variables: a.Variables, mca: a.MCA, values: "VALUE", parameter: true, help: "set the parameter " + a.Parameter})
	}
	return rows
}

const pmlNotice = "mpigo has one messaging layer, and the parameter transports chooses its networks"

// setPML keeps the value, on which it depends whether btl means anything.
func setPML(o *options, v []string) error {
	o.pml = v[0]
	return ignoredError(pmlNotice)
}

// settings returns the parameters of a program, in rising order of precedence.
func (o *options) settings(p *launch.Program) []params.Setting {
	return append(params.FromEnvironment(p.Env), o.mca...)
}

// completeParameters checks a program's parameters, and puts those of the command line into its
// environment.
func (o *options) completeParameters(p *launch.Program) (err error) {
	if slices.ContainsFunc(o.given, func(g givenFlag) bool { return slices.Contains(g.mca, "pml") }) {
		p.Env = setVariable(p.Env, params.PMLVariable, o.pml)
		for i, s := range o.mca {
			if s.Name == "btl" {
				o.mca[i].Ignored = params.UnusedBTL(o.pml)
			}
		}
	}
	settings := o.settings(p)
	if p.Params, err = params.Resolve(settings); err != nil {
		return err
	}
	translated := params.Translate(settings)
	for i, s := range translated {
		fromCommandLine := i >= len(settings)-len(o.mca)
		typed := s.Origin
		if fromCommandLine {
			typed += " " + settings[i].Name
		}
		if s.Substitute != "" {
			typed = "the network in " + typed
		}
		if reason := cmp.Or(s.Ignored, s.Substitute); reason != "" && !overriddenBy(translated[i+1:], s) {
			o.notices.add(typed, reason)
		}
		if fromCommandLine && s.Ignored == "" {
			p.Env = withSetting(p.Env, s)
		}
	}
	return nil
}

func overriddenBy(later []params.Setting, s params.Setting) bool {
	return slices.ContainsFunc(later, func(l params.Setting) bool { return l.Name == s.Name && l.Ignored == "" })
}

// withSetting returns env with s as the only setting of its parameter. Another
// spelling could win otherwise, since a wrapper may reorder the environment.
func withSetting(env []string, s params.Setting) []string {
	env = slices.DeleteFunc(env, func(entry string) bool {
		other := params.FromEnvironment([]string{entry})
		return len(other) > 0 && params.Canonical(other[0].Name) == s.Name
	})
	return append(env, params.Variable(s.Name)+"="+s.Value)
}
