package mpisim_test

import (
	"context"
	"fmt"
	"time"

	"github.com/mpigo/mpigo/mpi"
	"github.com/mpigo/mpigo/mpi/mpisim"
)

// Eight hosts compute for 20 ms and then send 10 MB each to a ninth, whose link they share.
func ExampleRun() {
	config := mpisim.Config{Ranks: 9, Platform: mpisim.Platform{Latency: 10 * time.Microsecond, Bandwidth: 1e9}}
	result, err := mpisim.Run(context.Background(), config, func(world *mpi.Comm) error {
		const size = 10_000_000
		if world.Rank() > 0 {
			if err := world.Sleep(20 * time.Millisecond); err != nil {
				return err
			}
			return mpi.Send(world, make([]byte, size), 0, 0)
		}
		var reqs []mpi.Request
		for source := 1; source < world.Size(); source++ {
			reqs = append(reqs, mpi.Irecv(world, make([]byte, size), source, 0))
		}
		return mpi.WaitAll(reqs...)
	})
	fmt.Println(result.Elapsed.Round(time.Millisecond), result.Messages, result.Bytes, err)
	// Output: 100ms 8 80000000 <nil>
}

// On the zero platform the seed chooses which sender a wildcard matches, and a seed always makes the same choice.
func ExampleRun_seeds() {
	winner := func(seed uint64) (first int) {
		_, err := mpisim.Run(context.Background(), mpisim.Config{Ranks: 3, Seed: seed}, func(world *mpi.Comm) error {
			if world.Rank() > 0 {
				return mpi.SendValue(world, world.Rank(), 0, 0)
			}
			var err error
			if first, _, err = mpi.RecvValue[int](world, mpi.AnySource, 0); err == nil {
				_, _, err = mpi.RecvValue[int](world, mpi.AnySource, 0)
			}
			return err
		})
		if err != nil {
			fmt.Println(err)
		}
		return first
	}
	var wins [3]int
	repeats := true
	for seed := range uint64(20) {
		first := winner(seed)
		wins[first]++
		repeats = repeats && winner(seed) == first
	}
	fmt.Println("both senders have won:", wins[1] > 0 && wins[2] > 0)
	fmt.Println("every seed repeats:", repeats)
	// Output:
	// both senders have won: true
	// every seed repeats: true
}

// Rank 2 dies after a second, and the others count who is left.
func ExampleRun_faults() {
	config := mpisim.Config{Ranks: 4, Faults: []mpisim.Fault{{Rank: 2, At: time.Second}}}
	_, err := mpisim.Run(context.Background(), config, func(world *mpi.Comm) error {
		if err := world.Sleep(time.Minute); err != nil {
			return err
		}
		survivors, err := world.Shrink()
		if err == nil && survivors.Rank() == 0 {
			fmt.Println(survivors.Size(), "ranks are left")
		}
		return err
	}, mpi.WithRecovery())
	fmt.Println(err)
	// Output:
	// 3 ranks are left
	// <nil>
}
