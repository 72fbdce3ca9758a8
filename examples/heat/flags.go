package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
)

const (
	// A smaller grid cannot hold the shortest wave on the edges.
	minSize = 8
	// The residual to reach falls with the fourth power of the spacing, and on
	// a much larger grid it would be lost in rounding.
	maxSize = 2048

	defaultSize    = 480
	defaultMaxIter = 20000 // about twice what maxSize takes
)

type config struct {
	size       int
	maxIter    int
	png        string // empty for no picture
	checkpoint string // empty for none
}

func usage() string {
	return fmt.Sprintf(`usage: heat [-size N] [-max-iter N] [-png FILE] [-checkpoint FILE]
  -size N           grid points along a side, from %d to %d (default %d)
  -max-iter N       fail if N iterations do not converge (default %d)
  -png FILE         write a picture of the field, one pixel for each point
  -checkpoint FILE  start from this .npy file if it exists, and save it every %d iterations
`, minSize, maxSize, defaultSize, defaultMaxIter, saveEvery)
}

func parseFlags(args []string) (config, error) {
	var cfg config
	flags := flag.NewFlagSet("heat", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&cfg.size, "size", defaultSize, "")
	flags.IntVar(&cfg.maxIter, "max-iter", defaultMaxIter, "")
	flags.Func("png", "", fileName(&cfg.png))
	flags.Func("checkpoint", "", fileName(&cfg.checkpoint))
	switch err := flags.Parse(args); {
	case err != nil:
		return config{}, err
	case flags.NArg() > 0:
		return config{}, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case cfg.size < minSize || cfg.size > maxSize:
		return config{}, fmt.Errorf("-size is %d, but must be from %d to %d", cfg.size, minSize, maxSize)
	case cfg.maxIter < 1:
		return config{}, fmt.Errorf("-max-iter is %d, but must be at least 1", cfg.maxIter)
	}
	return cfg, nil
}

func fileName(name *string) func(string) error {
	return func(value string) error {
		if value == "" {
			return errors.New("the file name is empty")
		}
		*name = value
		return nil
	}
}
