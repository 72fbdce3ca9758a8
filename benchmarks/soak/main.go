// Soak runs random valid programs on random layouts and parameters, and checks every payload. Between
// jobs it checks that the use of memory, descriptors and goroutines does not grow.
//
//	go run ./benchmarks/soak -for 20m
//	go run ./benchmarks/soak -seed 4711 -jobs 1
//	go run ./benchmarks/soak -simulated -compare -jobs 1000 -for 1h
//	mpirun-go -n 5 --ranks-per-process 1 ./benchmarks/soak -launched -for 1m
//
// The flag -simulated runs the programs on simulated platforms. With it, -compare runs each seed twice
// at GOMAXPROCS 1 and twice at 8 and requires equal results, and -faults kills ranks. The flag
// -launched runs the programs in the launcher's real processes.
//
// Job i has the seed plus i. A seed fixes the program. In a simulated job it also fixes how the
// goroutines interleave. The exit status is 1 after a failure, which names its seed, and 2 for a bad
// command line.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

type settings struct {
	seed     uint64
	jobs     int
	duration time.Duration
	launched bool

	simulated, compare, faults bool
}

func main() {
	s, err := parse(os.Args[1:], os.Stderr)
	switch {
	case errors.Is(err, flag.ErrHelp):
	case err != nil:
		os.Exit(2)
	case s.launched:
		mpi.Main(s.soakWorld)
	default:
		if err := s.soak(os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, "soak:", err)
			os.Exit(1)
		}
	}
}

// parse reports its own errors, as package flag does.
func parse(args []string, stderr io.Writer) (s settings, err error) {
	flags := flag.NewFlagSet("soak", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Uint64Var(&s.seed, "seed", 1, "of the first job")
	flags.IntVar(&s.jobs, "jobs", 0, "stop after so many jobs; 0 for no limit")
	flags.DurationVar(&s.duration, "for", time.Minute, "start no job after so long")
	flags.BoolVar(&s.launched, "launched", false, "run the programs on the launcher's ranks and parameters, in one job")
	flags.BoolVar(&s.simulated, "simulated", false, "run the programs on simulated platforms")
	flags.BoolVar(&s.compare, "compare", false, "with -simulated, run each twice at GOMAXPROCS 1 and twice at 8, and want equal results")
	flags.BoolVar(&s.faults, "faults", false, "with -simulated, kill ranks, and want no wrong data and no deadlock before the job has failed")
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	switch {
	case flags.NArg() > 0 || s.jobs < 0 || s.duration <= 0:
		err = errors.New("give a duration above 0, no negative number of jobs, and no arguments")
	case s.simulated && s.launched:
		err = errors.New("give either -simulated or -launched")
	case (s.compare || s.faults) && !s.simulated:
		err = errors.New("-compare and -faults need -simulated")
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "soak:", err)
		flags.Usage()
	}
	return s, err
}

func (s settings) goesOn(done int, start time.Time) bool {
	return (s.jobs == 0 || done < s.jobs) && time.Since(start) < s.duration
}

const (
	jobsPerCensus = 10
	reportEvery   = 30 * time.Second
	patience      = 5 * time.Minute
)

// A runner is a job of either kind.
type runner interface {
	fmt.Stringer
	run() error
}

func (s settings) draw(seed uint64) runner {
	if s.simulated {
		return simulatedJob{job: drawJob(seed), platform: drawPlatform(seed), compare: s.compare, kills: s.faults}
	}
	return drawJob(seed)
}

func (s settings) soak(out io.Writer) error {
	var first census
	start, reported, done := time.Now(), time.Now(), 0
	for ; s.goesOn(done, start); done++ {
		j := s.draw(s.seed + uint64(done))
		stop := watch(j)
		err := j.run()
		stop()
		if err != nil {
			return fmt.Errorf("%v: %w", j, err)
		}
		if (done+1)%jobsPerCensus != 0 {
			continue
		}
		now := takeCensus()
		if first == (census{}) {
			first = now
		}
		if now.exceeds(first) {
			return fmt.Errorf("after %v there are %v, up from %v", j, now, first)
		}
		if time.Since(reported) >= reportEvery {
			reported = time.Now()
			_, _ = fmt.Fprintf(out, "%d jobs: %v\n", done+1, now)
		}
	}
	_, err := fmt.Fprintf(out, "passed %d jobs: %v\n", done, takeCensus())
	return err
}

func (s settings) soakWorld(world *mpi.Comm) error {
	for start, done := time.Now(), 0; ; done++ {
		more, err := mpi.BcastValue(world, s.goesOn(done, start), 0)
		if err == nil && !more && world.Rank() == 0 {
			_, err = fmt.Fprintf(world.Stdout(), "passed %d programs\n", done)
		}
		if err != nil || !more {
			return err
		}
		p := program{seed: s.seed + uint64(done)}
		stop := watch(p)
		err = p.run(world)
		stop()
		if err != nil {
			return fmt.Errorf("%v: %w", p, err)
		}
	}
}

// watch ends the process, with every stack, if a job hangs and the library has not said why.
func watch(what fmt.Stringer) (stop func() bool) {
	return time.AfterFunc(patience, func() {
		debug.SetTraceback("all")
		panic(fmt.Sprintf("%v has not ended within %v", what, patience))
	}).Stop
}
