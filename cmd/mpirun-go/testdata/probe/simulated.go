package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/mpigo/mpigo/internal/oob"
	"github.com/mpigo/mpigo/mpi"
)

// timed has rank 0 sleep for an hour and then send 100 bytes to the last rank, which prints when they came.
func timed(w *mpi.Comm) error {
	start, last, data := w.Now(), w.Size()-1, make([]byte, 100)
	switch w.Rank() {
	case 0:
		if err := w.Sleep(time.Hour); err != nil {
			return err
		}
		return mpi.Send(w, data, last, 0)
	case last:
		_, err := mpi.Recv(w, data, 0, 0)
		fmt.Fprintln(w.Stdout(), "received after", w.Now().Sub(start))
		return err
	}
	return nil
}

// arrivals prints the order in which rank 0 hears from the others.
func arrivals(w *mpi.Comm) error {
	if w.Rank() > 0 {
		return mpi.SendValue(w, w.Rank(), 0, 0)
	}
	for range w.Size() - 1 {
		rank, _, err := mpi.RecvValue[int](w, mpi.AnySource, 0)
		if err != nil {
			return err
		}
		fmt.Fprintln(w.Stdout(), rank)
	}
	return nil
}

// barriers makes them until the job ends.
func barriers(w *mpi.Comm) error {
	err := ready(w)
	for err == nil {
		err = w.Barrier()
	}
	return err
}

// refuseWelcome is what the launcher sees of a program whose library cannot simulate.
func refuseWelcome() {
	ticket, _ := oob.ParseTicket(os.Getenv(oob.TicketVariable))
	_, _ = oob.Join(context.Background(), ticket, time.Minute, func(error) {})
	os.Exit(1)
}
