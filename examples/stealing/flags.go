package main

import (
	"flag"
	"fmt"
	"io"
)

const (
	defaultTasks = 2000
	maxTasks     = 10_000_000 // rank 0 checks them all
	defaultSteps = 200_000
	maxSteps     = 1_000_000_000 // some seconds
)

type config struct{ tasks, steps int }

func usage() string {
	return fmt.Sprintf(`usage: stealing [-tasks N] [-steps N]
  -tasks N  powers to compute, from 0 to %d (default %d)
  -steps N  multiplications in each, from 0 to %d (default %d)
`, maxTasks, defaultTasks, maxSteps, defaultSteps)
}

func parseFlags(args []string) (config, error) {
	var cfg config
	flags := flag.NewFlagSet("stealing", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&cfg.tasks, "tasks", defaultTasks, "")
	flags.IntVar(&cfg.steps, "steps", defaultSteps, "")
	switch err := flags.Parse(args); {
	case err != nil:
		return config{}, err
	case flags.NArg() > 0:
		return config{}, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case cfg.tasks < 0 || cfg.tasks > maxTasks:
		return config{}, fmt.Errorf("-tasks is %d, but must be from 0 to %d", cfg.tasks, maxTasks)
	case cfg.steps < 0 || cfg.steps > maxSteps:
		return config{}, fmt.Errorf("-steps is %d, but must be from 0 to %d", cfg.steps, maxSteps)
	}
	return cfg, nil
}
