package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/launch"
	"github.com/mpigo/mpigo/internal/launch/daemons"
)

//go:embed help.txt
var help string

func main() {
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	failure, known := errors.AsType[*launch.Error](err)
	if !known {
		failure = &launch.Error{Status: launch.StatusFailed, Err: err}
	}
	if failure.Err != nil {
		fmt.Fprintln(os.Stderr, "mpirun-go:", fault.Advise(failure.Err))
	}
	os.Exit(failure.Status)
}

func run(args []string) error {
	if len(args) > 0 && args[0] == daemons.Flag {
		return launch.Daemon(args[1:]...)
	}
	o, err := parse(args, os.Environ())
	if err != nil {
		return usage(err)
	}
	for _, line := range o.preface() {
		fmt.Fprintln(os.Stderr, "mpirun-go:", line)
	}
	switch {
	case o.help:
		_, err = fmt.Print(help)
	case o.version:
		_, err = fmt.Println("mpirun-go", version())
	case o.info:
		err = info(os.Stdout, o)
	default:
		if err = o.reportPID(); err == nil {
			err = o.job.Run()
		}
	}
	return err
}

func usage(err error) error {
	return &launch.Error{Status: launch.StatusUsage, Err: fmt.Errorf("%w\nSee mpirun-go --help.", err)} //nolint:revive,staticcheck // the last words of the program
}

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "(unknown)"
	}
	return info.Main.Version + " " + info.GoVersion
}
