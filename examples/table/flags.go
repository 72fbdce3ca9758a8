package main

import (
	"flag"
	"fmt"
	"io"
)

const (
	defaultEntries = 20_000_000
	maxEntries     = 2_000_000_000 // 8 GB on each host
)

type config struct{ entries int }

func usage() string {
	return fmt.Sprintf(`usage: table [-entries N]
  -entries N  numbers in the table, from 1 to %d (default %d)
`, maxEntries, defaultEntries)
}

func parseFlags(args []string) (config, error) {
	var cfg config
	flags := flag.NewFlagSet("table", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&cfg.entries, "entries", defaultEntries, "")
	switch err := flags.Parse(args); {
	case err != nil:
		return config{}, err
	case flags.NArg() > 0:
		return config{}, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case cfg.entries < 1 || cfg.entries > maxEntries:
		return config{}, fmt.Errorf("-entries is %d, but must be from 1 to %d", cfg.entries, maxEntries)
	}
	return cfg, nil
}
