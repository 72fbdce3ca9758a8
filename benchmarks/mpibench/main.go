// Command mpibench times one kind of communication at one size. The C program
// in ../twin does the same work with the same arguments.
//
//	mpirun-go -n 2 ./benchmarks/mpibench latency 8 100000
//
// The arguments are a test, a size in bytes and a number of iterations. A tenth
// as many run first, untimed. It prints the test, the number of ranks, the size
// and the microseconds per operation on the slowest rank, after checking the
// data that arrived last.
//
//	latency    half a ping-pong between ranks 0 and 1
//	stream     one message of a window of 64 from rank 0 to 1; gives bandwidth and message rate
//	allreduce  a sum of float64
//	allgather  of size bytes from each rank
//	barrier    ignores the size
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

const maxSize = 1 << 30

type arguments struct {
	test             string
	size, iterations int
}

func main() {
	args, err := parse(os.Args[1:])
	if err != nil {
		fmt.Fprintf(os.Stderr, "mpibench: %v\nusage: mpibench latency|stream|allreduce|allgather|barrier BYTES ITERATIONS\n", err)
		os.Exit(2)
	}
	mpi.Main(args.run)
}

func parse(words []string) (args arguments, err error) {
	if len(words) != 3 {
		return args, errors.New("it takes three arguments")
	}
	if args.test = words[0]; tests[args.test] == nil {
		return args, fmt.Errorf("there is no test %q", args.test)
	}
	if args.size, err = strconv.Atoi(words[1]); err != nil || args.size < 0 || args.size > maxSize {
		return args, fmt.Errorf("the size is %q, not 0 to %d bytes", words[1], maxSize)
	}
	if args.test == "allreduce" && args.size%8 != 0 {
		return args, fmt.Errorf("%d bytes are not a whole number of float64", args.size)
	}
	if args.iterations, err = strconv.Atoi(words[2]); err != nil || args.iterations < 1 {
		return args, fmt.Errorf("the iterations are %q, not a number above 0", words[2])
	}
	return args, nil
}

func (a arguments) run(world *mpi.Comm) error {
	w, err := tests[a.test](world, a.size)
	if err != nil {
		return err
	}
	if err := errors.Join(w.repeat(a.iterations/10), world.Barrier()); err != nil {
		return err
	}
	start := time.Now()
	if err := w.repeat(a.iterations); err != nil {
		return err
	}
	slowest, err := mpi.AllreduceValue(world, time.Since(start), mpi.Max)
	if err != nil {
		return err
	}
	if !w.correct() {
		return errors.New("wrong data arrived")
	}
	if world.Rank() == 0 {
		each := slowest.Seconds() * 1e6 / float64(a.iterations*w.operations)
		_, err = fmt.Fprintf(world.Stdout(), "%s %d ranks %d bytes %.4f us\n", a.test, world.Size(), a.size, each)
	}
	return err
}
