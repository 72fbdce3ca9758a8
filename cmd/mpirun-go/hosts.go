package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mpigo/mpigo/internal/launch/hosts"
)

var (
	errHostsTwice = errors.New("the hosts are named already; give one --hostfile, or --host")
	// Open MPI would take them for that program's alone, so accepting them would misplace ranks.
	errLateHosts = errors.New("hosts belong to the whole job; name them before the first program")
)

func addHosts(o *options, v []string) (err error) {
	switch {
	case len(o.job.Programs) > 1:
		return errLateHosts
	case o.job.Hosts != nil && o.hostLists == nil:
		return errHostsTwice
	}
	o.hostLists = append(o.hostLists, v[0])
	o.job.Hosts, err = hosts.ParseList(strings.Join(o.hostLists, ","))
	return err
}

func setHostfile(o *options, v []string) (err error) {
	switch {
	case len(o.job.Programs) > 1:
		return errLateHosts
	case o.job.Hosts != nil:
		return errHostsTwice
	}
	o.job.Hosts, err = hosts.ReadFile(v[0])
	return err
}

func setMapping(o *options, v []string) error {
	if v[0] != "slot" && v[0] != "node" {
		return fmt.Errorf("%q is not slot or node; -N sets the ranks on each host, --bind-to binds, and --oversubscribe is a flag of its own", v[0])
	}
	o.job.Mapping.ByNode = v[0] == "node"
	return nil
}

// setAgent takes one executable, whose path may have spaces, or else a command and its arguments.
func setAgent(o *options, v []string) error {
	words := v
	_, err := exec.LookPath(v[0])
	if fields := strings.Fields(v[0]); err != nil && len(fields) > 1 {
		words = fields
		_, err = exec.LookPath(words[0])
	}
	if err != nil {
		return fmt.Errorf("%q: %w", words[0], errors.Unwrap(err))
	}
	// Daemons run it too, and from other directories.
	name := words[0]
	if filepath.Base(name) != name {
		name, err = filepath.Abs(name)
	}
	o.job.Agent = append([]string{name}, words[1:]...)
	return err
}
