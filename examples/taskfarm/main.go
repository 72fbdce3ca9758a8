// Taskfarm factors numbers on whichever ranks are free, works around a rank that
// does not answer, and checks every result.
//
//	go run ./cmd/mpirun-go -n 4 ./examples/taskfarm
//
// Rank 0 is the manager (manager.go), and the others are workers (worker.go).
// Their messages are Go structs. The manager waits in WaitAny for a result or a
// deadline, and gives an overdue task to another worker.
//
// The flags are:
//
//	-tasks N      numbers to factor, from 0 to 1000000 (default 200)
//	-timeout D    how long a worker has for a task (default 500ms)
//	-stall=false  do not have rank 1 sit on its first task
//
// The exit status is 1 if a result is wrong, and 2 for a bad command line.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/mpigo/mpigo/mpi"
)

func main() {
	cfg, err := parseFlags(os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage())
	case err != nil:
		fmt.Fprintf(os.Stderr, "taskfarm: %v\n%s", err, usage())
		os.Exit(2)
	default:
		mpi.Main(func(world *mpi.Comm) error { return run(world, cfg) })
	}
}

// run is the body of every rank. Only the manager prints.
func run(world *mpi.Comm, cfg config) error {
	if world.Rank() != managerRank {
		return work(world, cfg.stall && world.Rank() == stallingRank)
	}
	tasks := newTasks(cfg.tasks)
	m := newManager(world, cfg.timeout)
	if err := m.farm(tasks); err != nil {
		return err
	}
	if err := check(tasks, m.results); err != nil {
		return err
	}
	byRank := make([]int, world.Size())
	for _, r := range m.results {
		byRank[r.Rank]++
	}
	_, err := fmt.Fprintf(world.Stdout(), "factored  %d numbers, all checked\nby rank   %v\ntimeouts  %d\n",
		len(tasks), byRank, m.timeouts)
	return err
}
