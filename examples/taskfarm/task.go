package main

import (
	"fmt"
	"math/big"
)

// A task asks for the prime factors of a number. The fields of a message are
// exported, as the value forms require.
type task struct {
	ID     int
	Number int64
}

// A result answers the task with the same ID.
type result struct {
	ID      int
	Factors []int64
	Rank    int // who found them
}

// newTasks returns n tasks. One for a prime costs hundreds of times as much as
// its neighbours may, so equal shares would not take equal times.
func newTasks(n int) []task {
	tasks := make([]task, n)
	for i := range tasks {
		tasks[i] = task{ID: i, Number: 1e12 + int64(i)}
	}
	return tasks
}

// do factors by trial division.
func (t task) do(rank int) result {
	r, rest := result{ID: t.ID, Rank: rank}, t.Number
	for d := int64(2); d*d <= rest; d++ {
		for rest%d == 0 {
			r.Factors, rest = append(r.Factors, d), rest/d
		}
	}
	if rest > 1 {
		r.Factors = append(r.Factors, rest)
	}
	return r
}

// check returns an error unless each task has a result whose factors are prime and
// multiply to its number.
func check(tasks []task, results map[int]result) error {
	for _, t := range tasks {
		factors, product := results[t.ID].Factors, big.NewInt(1)
		for _, f := range factors {
			factor := big.NewInt(f)
			if !factor.ProbablyPrime(0) { // exact below 2⁶⁴
				return fmt.Errorf("wrong answer: %d, given as a factor of %d, is not prime", f, t.Number)
			}
			product.Mul(product, factor)
		}
		if product.Cmp(big.NewInt(t.Number)) != 0 {
			return fmt.Errorf("wrong answer: %d is not the product of %v", t.Number, factors)
		}
	}
	return nil
}
