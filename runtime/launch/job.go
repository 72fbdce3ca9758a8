// Package launch starts the processes of a job and sees them to their end.
//
// The package is part of the engine and carries no promise of compatibility.
package launch

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"time"
)

// NoStdin is the value of Job.Stdin that gives standard input to no rank.
const NoStdin = -1

// A Job is what the user has asked for.
type Job struct {
	Programs []Program // their ranks are numbered in this order
	// RanksPerProcess is the most ranks in one process. If it is 0, a program of
	// this library gets one process, and any other program one for each rank.
	RanksPerProcess int
	Stdin           int           // the rank whose process reads standard input
	Timeout         time.Duration // 0 for none
	TagOutput       bool
	BindToCores     bool
	DisplayMap      bool
}

// A Program is one part of a job.
type Program struct {
	Command []string // an executable or Go source, and its arguments
	Ranks   int
	Env     []string
	Dir     string // absolute, or empty for the launcher's
}

// An executable is a Program that is ready to start.
type executable struct {
	Program
	path        string
	usesLibrary bool
}

// Run builds and runs the job, on the standard streams and with the signals of
// this process. An *Error has the status to exit with.
func (j *Job) Run() (err error) {
	// Room for a few of each signal: os/signal drops what does not fit.
	signals := make(chan os.Signal, 32)
	signal.Notify(signals, endingSignals()...)
	defer signal.Stop(signals)

	var b builder
	defer func() { err = cmp.Or(err, b.close()) }()
	executables, err := j.prepare(&b)
	select {
	case sig := <-signals:
		return &interruption(sig).Error
	default:
	}
	if err != nil {
		return err
	}
	host, err := localHost()
	if err != nil {
		return err
	}
	layout, err := j.place(executables, host)
	if err == nil && j.DisplayMap {
		err = layout.display(os.Stdout)
	}
	if err != nil {
		return err
	}
	return supervise(j, layout, signals)
}

func (j *Job) prepare(b *builder) ([]*executable, error) {
	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	paths := make(map[string]string)
	var executables []*executable
	for _, program := range j.Programs {
		name := program.Command[0]
		if paths[name] == "" {
			path, err := b.resolve(ctx, name)
			if err != nil {
				return nil, err
			}
			paths[name] = path
		}
		executables = append(executables, &executable{program, paths[name], usesLibrary(paths[name])})
	}
	return executables, nil
}

// usesLibrary reports whether an executable's Go build info names this module.
func usesLibrary(path string) bool {
	const module = "github.com/mpigo/mpigo"
	info, err := buildinfo.ReadFile(path)
	return err == nil && slices.ContainsFunc(append(info.Deps, &info.Main), func(m *debug.Module) bool {
		return m.Path == module
	})
}
