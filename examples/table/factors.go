package main

import (
	"fmt"
	"math/rand/v2"
)

// fill sieves the entries from one number up to another, and touches no others. An entry
// is the smallest prime factor of its number. That of 0 is 0, and that of 1 is 1.
func fill(table []uint32, from, to int) {
	for p := 2; p*p < to; p++ {
		if smallestFactor(p) != p {
			continue
		}
		for n := max(p, (from+p-1)/p) * p; n < to; n += p {
			if table[n] == 0 {
				table[n] = uint32(p)
			}
		}
	}
	for n := from; n < to; n++ {
		if table[n] == 0 {
			table[n] = uint32(n)
		}
	}
}

// smallestFactor finds an entry by trial division.
func smallestFactor(n int) int {
	for d := 2; d*d <= n; d++ {
		if n%d == 0 {
			return d
		}
	}
	return n
}

const lookups = 10_000

// check looks up random numbers, which differ from rank to rank.
func check(table []uint32, rank int) error {
	random := rand.New(rand.NewPCG(1, uint64(rank)))
	for range lookups {
		n := random.IntN(len(table))
		if want := smallestFactor(n); int(table[n]) != want {
			return fmt.Errorf("wrong answer: the entry of %d is %d instead of %d", n, table[n], want)
		}
	}
	return nil
}
