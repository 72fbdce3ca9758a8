package main

import (
	"fmt"
	"math/big"
)

// A result answers the task with a number.
type result struct {
	Task  int
	Power uint64
}

const prime = 1<<32 - 5

// power returns a task's number to the power of steps, modulo the prime. It takes
// the slow way, to stand for a computation that never calls the library.
func power(task, steps int) uint64 {
	p := uint64(1)
	for range steps {
		p = p * uint64(task) % prime
	}
	return p
}

// check returns an error unless each task has one result, and that is right.
func check(cfg config, results []result) error {
	times := make([]int, cfg.tasks)
	for _, r := range results {
		want := new(big.Int).Exp(big.NewInt(int64(r.Task)), big.NewInt(int64(cfg.steps)), big.NewInt(prime))
		if r.Power != want.Uint64() {
			return fmt.Errorf("wrong answer: task %d has given %d instead of %v", r.Task, r.Power, want)
		}
		times[r.Task]++
	}
	for task, n := range times {
		if n != 1 {
			return fmt.Errorf("wrong answer: task %d was done %d times", task, n)
		}
	}
	return nil
}
