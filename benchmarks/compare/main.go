package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"

	"github.com/mpigo/mpigo/benchmarks/internal/subprocess"
)

type settings struct {
	openMPI, mpich    string
	baseline, out     string
	only              *regexp.Regexp
	rounds, launches  int
	timeout, duration time.Duration
	brief, sweep, ofi bool
	suite             bool
	verbose, list     bool
	args              []string // as they were given
}

func main() {
	s, err := parse(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		os.Exit(2)
	}
	if err := s.run(); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

// parse reports its own errors, as package flag does.
func parse(args []string, stderr io.Writer) (settings, error) {
	s := settings{only: regexp.MustCompile(""), args: args}
	flags := flag.NewFlagSet("compare", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&s.openMPI, "openmpi", "", "the `prefix` of Open MPI, which holds bin/mpicc")
	flags.StringVar(&s.mpich, "mpich", "", "the `prefix` of MPICH; with neither, both are sought on PATH")
	flags.StringVar(&s.baseline, "baseline", "", "compare with the mpigo in this `directory`, in place of the peers")
	flags.Func("only", "run only the rows whose name, or work and way, match this `regexp`", func(text string) (err error) {
		s.only, err = regexp.Compile(text)
		return err
	})
	flags.IntVar(&s.rounds, "rounds", 15, "how many ratios to take for each cell; a confidence interval needs 6")
	flags.IntVar(&s.launches, "launches", 5, "how many launches of each program to spread the rounds over")
	flags.DurationVar(&s.duration, "t", 0, "how long each run takes (default "+tableTime+", "+manyRanksTime+" above 2 ranks, "+sweepTime+" in the sweep)")
	flags.BoolVar(&s.brief, "brief", false, "run every benchmark once, to check the data and not the time")
	flags.BoolVar(&s.sweep, "sweep", false, "also run all sizes from 1 B to 4 MiB")
	flags.BoolVar(&s.suite, "suite", false, "also run all other tests of mpibench, at 8 B and 64 KiB")
	flags.BoolVar(&s.ofi, "ofi", false, "compare the transport ofi with MPICH on one provider of libfabric, in place of the other rows")
	flags.BoolVar(&s.verbose, "v", false, "print every cell of the sweep")
	flags.BoolVar(&s.list, "list", false, "print the names of the rows, and run nothing")
	flags.StringVar(&s.out, "out", "", "write report.html, tables.md, cells.csv and the sweep's plots to this `directory`")
	flags.DurationVar(&s.timeout, "timeout", 2*time.Minute, "give up on a launch or a run that takes longer")
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	if flags.NArg() > 0 || s.rounds < 1 || s.launches < 1 || s.timeout <= 0 || s.duration < 0 {
		err := errors.New("give at least one round and launch, a timeout above 0, no negative -t, and no arguments")
		_, _ = fmt.Fprintln(stderr, "compare:", err)
		flags.Usage()
		return s, err
	}
	roundsGiven := false
	flags.Visit(func(f *flag.Flag) { roundsGiven = roundsGiven || f.Name == "rounds" })
	if s.brief && !roundsGiven {
		s.rounds = 1
	}
	return s, nil
}

func (s settings) run() (err error) {
	rows := s.rows()
	if len(rows) == 0 {
		return fmt.Errorf("no row matches %q; -list names them", s.only)
	}
	if s.list {
		for _, r := range rows {
			fmt.Printf("%-44s %s\n", r.name(), r.label)
		}
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	peers, err := s.findPeers(ctx)
	if err != nil {
		return err
	}
	if s.out != "" {
		if err := os.MkdirAll(s.out, 0o777); err != nil {
			return err
		}
	}
	root, err := subprocess.Output(ctx, nil, "go", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "compare-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	systems, err := s.build(ctx, root, dir, peers)
	if err != nil {
		return err
	}

	sessions, conditions := s.plan(rows, systems), s.conditions(ctx)

	// What was measured before a failure or an interrupt is still worth having.
	measured, err := s.measure(ctx, sessions)
	result := newReport(rows, systems, measured)
	fmt.Print(result.text(s.verbose))
	if s.out != "" {
		d := document{
			report: result, conditions: conditions, setups: newSetups(systems, sessions, measured),
			brief: s.brief, planned: len(rows), failure: err,
		}
		err = errors.Join(err, d.save(s.out))
	}
	return err
}
