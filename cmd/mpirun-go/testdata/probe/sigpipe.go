package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/mpigo/mpigo/mpi"
)

// sigpipe says if the library raises that signal, on which a debugger would stop.
// It takes "shm", in which peers close their sockets to each other, or "launcher",
// in which the ranks print their process's id and then write until the job ends.
func sigpipe() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGPIPE)
	var err error
	if os.Args[2] == "shm" {
		for i := 0; i < 20 && err == nil; i++ {
			err = mpi.Run(context.Background(), 8, (*mpi.Comm).Barrier, mpi.WithLayout(1, 8))
		}
	} else {
		err = mpi.Join(context.Background(), func(w *mpi.Comm) error {
			fmt.Fprintln(os.Stderr, os.Getpid())
			<-w.Context().Done()
			for range 10 {
				fmt.Fprintln(w.Stdout(), "unheard")
			}
			return nil
		})
	}
	signal.Stop(signals) // which first delivers those that have been raised
	fmt.Println(len(signals), "raised;", err)
}
