package mpi_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

func ExampleMain() {
	// With no launcher there is one rank.
	mpi.Main(func(world *mpi.Comm) error {
		fmt.Println("rank", world.Rank(), "of", world.Size())
		return nil
	})
	// Output: rank 0 of 1
}

func ExampleJoin() {
	// Unlike Main, Join leaves a failure to its caller.
	err := mpi.Join(context.Background(), func(world *mpi.Comm) error { return world.Abort(3) })
	if abort, ok := errors.AsType[*mpi.AbortError](err); ok {
		fmt.Println("code", abort.Code)
	}
	// Output: code 3
}

func ExampleRun() {
	squares := make([]int, 4)
	err := mpi.Run(context.Background(), len(squares), func(world *mpi.Comm) error {
		squares[world.Rank()] = world.Rank() * world.Rank()
		return nil
	})
	fmt.Println(squares, err)
	// Output: [0 1 4 9] <nil>
}

func ExampleRankError() {
	err := mpi.Run(context.Background(), 4, func(world *mpi.Comm) error {
		if world.Rank() == 2 {
			return errors.New("no input")
		}
		return world.Barrier() // gives ErrAborted
	})
	if failure, ok := errors.AsType[*mpi.RankError](err); ok {
		fmt.Println(failure.Rank, failure.Err)
	}
	// Output: 2 no input
}

func ExampleWithParam() {
	// Without buffering, even a short send waits for its receive.
	err := mpi.Run(context.Background(), 1, func(world *mpi.Comm) error {
		send := mpi.Isend(world, []int{7}, 0, 0)
		_, done, err := send.Test()
		fmt.Println("done before its receive:", done)
		return errors.Join(err, mpi.WaitAll(send, mpi.Irecv(world, make([]int, 1), 0, 0)))
	}, mpi.WithParam("eager_limit", "0"))
	fmt.Println(err)
	// Output:
	// done before its receive: false
	// <nil>
}

func ExampleWithLogger() {
	// Under check, a misuse is logged even if the program drops its error.
	var log strings.Builder
	mustRun(1, func(world *mpi.Comm) error {
		_ = mpi.SendValue(world, "hello", 7, 0)
		return nil
	}, mpi.WithParam("check", "on"), mpi.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	fmt.Println(strings.Contains(log.String(), "SendValue on rank 0"))
	// Output: true
}

func ExampleComm_Report() {
	mustRun(1, func(world *mpi.Comm) error {
		report, err := world.Report(context.Background())
		withoutLine, _, _ := strings.Cut(report, ", at ")
		fmt.Println(withoutLine)
		return err
	})
	// Output:
	// what the ranks are doing:
	//   rank 0: in Report
}

func ExampleWithLayout() {
	mustRun(4, func(world *mpi.Comm) error {
		if world.Rank() == 0 {
			for peer := range world.Size() {
				fmt.Println(peer, world.Route(peer)[0].Transport)
			}
		}
		return nil
	}, mpi.WithLayout(2, 1))
	// Output:
	// 0 self
	// 1 self
	// 2 tcp
	// 3 tcp
}

// mustRun is mpi.Run for an example, which has a minute.
func mustRun(ranks int, body func(world *mpi.Comm) error, opts ...mpi.Option) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := mpi.Run(ctx, ranks, body, opts...); err != nil {
		panic(err)
	}
}
