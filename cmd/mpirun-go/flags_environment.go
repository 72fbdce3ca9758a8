package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// environmentFlags say which variables the processes get.
var environmentFlags = []flag{
	{names: []string{"-x", "--set-env"}, values: "NAME[=VALUE]", local: true, set: own(export),
		help: "set a variable; without a value, pass on the launcher's, even one that describes a host; `NAME*` passes on all with that prefix"},
	{names: []string{"-env"}, values: "NAME VALUE", local: true, set: own(assign), help: "set a variable; NAME=VALUE works too"},
	{names: []string{"-genv"}, values: "NAME VALUE", set: global(assign), help: "like -env, for every program; a program's own flags win"},
	{mca: []string{"mca_base_env_list"}, values: "NAME[=VALUE];...", set: func(o *options, v []string) error { o.envList = v[0]; return nil },
		help: "like -x for each entry, for every program"},
	{mca: []string{"mca_base_env_list_delimiter"}, values: "CHARACTER",
		set: func(o *options, v []string) error { o.envListDelimiter = v[0]; return nil }, help: "what separates the entries of mca_base_env_list, by default a semicolon"},
	{names: []string{"--unset-env"}, values: "NAME", local: true, set: own(unset), help: "remove this variable from the program's environment; `NAME*` matches all with that prefix"},
	{names: []string{"--prepend-env", "--prepend-envar"}, values: "NAME[:] VALUE", local: true, set: own(extend(true)),
		help: "put VALUE at the start of a variable, with the separator that is in the brackets"},
	{names: []string{"--append-env", "--append-envar"}, values: "NAME[:] VALUE", local: true, set: own(extend(false)), help: "like --prepend-env, at the end"},
	{names: []string{"-envall"}, local: true, set: own(forwardAll), help: "pass the launcher's variables to other hosts, which is the default"},
	{names: []string{"-envnone"}, local: true, set: own(forwardOnly),
		help: "pass to other hosts only the parameters, and the variables that flags name"},
	{names: []string{"-envlist"}, values: "NAME,...", local: true, set: own(forwardOnly), help: "like -envnone, but also pass on these variables"},
	{names: []string{"-envexcl"}, values: "NAME,...", local: true, set: own(forwardAllBut), help: "pass on all variables except these"},
	{names: []string{"-genvall", "--fwd-environment"}, set: global(forwardAll), help: "like -envall, for every program that has none of the previous four flags"},
	{names: []string{"-genvnone"}, set: global(forwardOnly), help: "like -envnone, for those programs"},
	{names: []string{"-genvlist"}, values: "NAME,...", set: global(forwardOnly), help: "like -envlist, for those programs"},
	{names: []string{"-genvexcl"}, values: "NAME,...", set: global(forwardAllBut), help: "like -envexcl, for those programs"},
	{variables: []string{"HYDRA_ENV", "I_MPI_HYDRA_ENV"}, yieldsTo: []string{"-genvall", "-genvnone", "-genvlist", "-genvexcl"},
		values: "all|none", set: global(forwardAllOrNone), help: "all means -genvall, and none means -genvnone"},
}

// own returns the action of a flag of one program, and global that of a flag of all.
func own(set func(*environment, []string) error) func(*options, []string) error {
	return func(o *options, v []string) error { return set(&o.own[len(o.own)-1], v) }
}

func global(set func(*environment, []string) error) func(*options, []string) error {
	return func(o *options, v []string) error { return set(&o.global, v) }
}

func export(e *environment, v []string) error {
	name, value, assigns := strings.Cut(v[0], "=")
	if assigns {
		return e.add(edit{kind: assignVariable, name: name, value: value})
	}
	return e.add(edit{kind: exportVariable, name: name})
}

func assign(e *environment, v []string) error { return export(e, []string{strings.Join(v, "=")}) }

func unset(e *environment, v []string) error { return e.add(edit{kind: unsetVariable, name: v[0]}) }

var nameAndSeparator = regexp.MustCompile(`^(.+)\[(.)\]$`)

func extend(before bool) func(*environment, []string) error {
	return func(e *environment, v []string) error {
		parts := nameAndSeparator.FindStringSubmatch(v[0])
		if parts == nil {
			return fmt.Errorf("%q is not a name and a separator, such as PATH[:]", v[0])
		}
		kind := appendToVariable
		if before {
			kind = prependToVariable
		}
		return e.add(edit{kind: kind, name: parts[1], value: v[1], separator: parts[2]})
	}
}

func forwardAll(e *environment, _ []string) error {
	e.withheld = []string{}
	return nil
}

func forwardOnly(e *environment, v []string) error {
	e.withheld = []string{"*"}
	for _, name := range commaList(v) {
		e.edits = append(e.edits, edit{kind: exportIfSet, name: name})
	}
	return nil
}

func forwardAllBut(e *environment, v []string) error {
	e.withheld = append([]string{}, commaList(v)...)
	return nil
}

func forwardAllOrNone(e *environment, v []string) error {
	switch v[0] {
	case "all":
		return forwardAll(e, nil)
	case "none":
		return forwardOnly(e, nil)
	}
	return fmt.Errorf("%q is not all or none", v[0])
}

// commaList returns the entries of a flag's value, if it has one.
func commaList(v []string) []string {
	return strings.FieldsFunc(strings.Join(v, ","), func(r rune) bool { return r == ',' || r == ' ' })
}

// applyEnvList carries out mca_base_env_list, whose delimiter may be given after it. Flags win.
func (o *options) applyEnvList() error {
	var list environment
	for entry := range strings.SplitSeq(o.envList, cmp.Or(o.envListDelimiter, ";")) {
		if entry == "" {
			continue
		}
		if err := export(&list, []string{entry}); err != nil {
			return fmt.Errorf("mca_base_env_list: %w", err)
		}
	}
	o.global.edits = append(list.edits, o.global.edits...)
	return nil
}
