// Command mpirun-go starts an mpigo job. See "mpirun-go --help".
package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/mpigo/mpigo/runtime/launch"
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
		fmt.Fprintln(os.Stderr, "mpirun-go:", failure.Err)
	}
	os.Exit(failure.Status)
}

func run(args []string) error {
	o, err := parse(args, os.Environ())
	switch {
	case err != nil:
		return &launch.Error{Status: launch.StatusUsage, Err: fmt.Errorf("%w\nSee mpirun-go --help.", err)} //nolint:revive,staticcheck // the last words of the program
	case o.help:
		_, err = fmt.Print(help)
	case o.version:
		_, err = fmt.Println("mpirun-go", version())
	case o.info:
		err = info(os.Stdout, o)
	default:
		err = start(o)
	}
	return err
}

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "(unknown)"
	}
	return info.Main.Version + " " + info.GoVersion
}

func start(o *options) (err error) {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, endings...)
	building, built := signal.NotifyContext(context.Background(), endings...)
	defer built()

	builder := launch.Builder{Diagnostics: os.Stderr}
	defer func() { err = cmp.Or(err, builder.Close()) }()
	path, err := builder.Resolve(building, o.command[0])
	if err != nil {
		return err
	}
	job := launch.Job{Path: path, Args: o.command[1:], Env: o.env, Ranks: o.ranks}
	return job.Run(signals)
}
