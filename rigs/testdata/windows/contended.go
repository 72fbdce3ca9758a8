package main

import (
	"fmt"
	"slices"

	"github.com/mpigo/mpigo/mpi"
)

// contended has all ranks update the same elements of rank 0, and write their own
// blocks beside those. Rank 0 then prints the transport by which each has come.
func contended(world *mpi.Comm, newWin maker) {
	const rounds, block = 8, 1 << 15
	const tickets, sum, locked, blocks = 0, 1, 2, 3 // offsets
	me, size, n := world.Rank(), world.Size(), 0
	if me == 0 {
		n = blocks + size*block
	}
	w := must(newWin(world, n))
	var drawn []int64
	for round := range rounds {
		drawn = append(drawn, must(w.FetchAndOp(1, 0, tickets, mpi.Sum)))
		check(w.Accumulate([]int64{1}, 0, sum, mpi.Sum))
		for old, seen := int64(-1), int64(0); old != seen; {
			old = seen
			seen = must(w.CompareAndSwap(old, old+1, 0, sum))
		}

		count := []int64{0}
		check(w.Lock(0))
		check(w.Get(count, 0, locked))
		check(w.Put([]int64{count[0] + 1}, 0, locked))
		check(w.Unlock(0))

		putAndGet(w, series(me, block>>(2*(rounds-1-round))), 0, blocks+me*block)
	}
	check(w.Fence())

	all := slices.Concat(must(mpi.AllgatherValue(world, drawn))...)
	slices.Sort(all)
	expect(slices.Equal(all, series(0, size*rounds)), "the tickets are %v", all)
	if me == 0 {
		part, total := w.Local(), int64(size*rounds)
		expect(slices.Equal(part[:blocks], []int64{total, 2 * total, total}), "the counters are %v", part[:blocks])
		var transports []string
		for rank := range size {
			expect(slices.Equal(part[blocks+rank*block:][:block], series(rank, block)), "the block of rank %d is wrong", rank)
			transports = append(transports, world.Route(rank)[0].Transport)
		}
		fmt.Println(transports)
	}
	check(w.Free())
}
