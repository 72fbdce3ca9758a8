// Probe is the job of the launcher's tests. Its first argument names a
// behaviour, which takes the other arguments.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mpigo/mpigo/internal/pace"
	"github.com/mpigo/mpigo/mpi"
)

var behaviours = map[string]func(*mpi.Comm) error{
	"hello": hello, "fail": fail, "say": say, "long": long, "flood": flood, "wait": wait,
	"cleanup": cleanUp, "child": child, "traffic": traffic, "stream": stream, "lag": lag, "cycle": cycle, "forget": forget,
	"hoard": hoard, "hoard-and-leave": hoardAndLeave, "hoard-and-receive": hoardAndReceive, "compute": compute, "all-pairs": allPairs,
	"all-at-once": allAtOnce, "timed": timed, "arrivals": arrivals, "barriers": barriers,
	"start": startProgram, "checkpoint": checkpoint, "where": where,
}

func main() {
	pace.QuickenNamed(os.Getenv("QUICK"))
	switch os.Args[1] {
	case "unjoined":
		fmt.Println("unjoined", os.Getenv("MPIGO_JOB_RANKS"))
	case "isolate":
		isolate()
	case "twice":
		mpi.Main(hello)
		mpi.Main(hello)
	case "after":
		mpi.Main(hello)
		os.Exit(number(2))
	case "linger":
		mpi.Main(func(*mpi.Comm) error { return nil })
		fmt.Println(os.Getpid())
		time.Sleep(time.Hour)
	case "recovering":
		mpi.Main(behaviours[os.Args[2]], mpi.WithRecovery())
	case "stop":
		stop()
	case "outstay":
		outstay()
	case "sigpipe":
		sigpipe()
	case "older":
		refuseWelcome()
	case "cause":
		describeCause()
	default:
		mpi.Main(behaviours[os.Args[1]])
	}
}

func number(arg int) int {
	n, err := strconv.Atoi(os.Args[arg])
	if err != nil {
		panic(err)
	}
	return n
}

func seconds(arg int) time.Duration {
	d, err := time.ParseDuration(os.Args[arg] + "s")
	if err != nil {
		panic(err)
	}
	return d
}

func hello(w *mpi.Comm) error {
	fmt.Fprintf(w.Stdout(), "%d of %d in %s\n", w.Rank(), w.Size(), os.Getenv("MPIGO_JOB_RANKS"))
	return w.Barrier()
}

var errBoom = errors.New("boom")

// fail takes a rank, a way to fail and perhaps a code. The others wait for that rank.
func fail(w *mpi.Comm) error {
	if err := w.Barrier(); err != nil {
		return err
	}
	if w.Rank() != number(2) {
		_, err := mpi.Recv(w, []byte{0}, number(2), 0)
		return err
	}
	switch os.Args[3] {
	case "abort":
		return w.Abort(number(4))
	case "exit":
		os.Exit(number(4))
	case "kill":
		die()
	case "panic":
		panic("boom")
	}
	return errBoom
}

func die() {
	self, _ := os.FindProcess(os.Getpid())
	_ = self.Kill()
	time.Sleep(time.Hour)
}

func describeCause() {
	err := mpi.Join(context.Background(), fail)
	rank, _ := errors.AsType[*mpi.RankError](err)
	abort, _ := errors.AsType[*mpi.AbortError](err)
	fmt.Println("rank", rank.Rank, "own", errors.Is(err, errBoom))
	if abort != nil {
		fmt.Println("code", abort.Code)
	}
}

func say(w *mpi.Comm) error {
	fmt.Fprintf(w.Stdout(), "first %d\nlast %[1]d", w.Rank())
	fmt.Println("raw")
	fmt.Fprintln(os.Stderr, "complaint")
	return nil
}

// long writes a line of 1 MiB of one digit, in pieces.
func long(w *mpi.Comm) error {
	for range 1024 {
		fmt.Fprint(w.Stdout(), strings.Repeat(strconv.Itoa(w.Rank()), 1024))
	}
	_, err := fmt.Fprintln(w.Stdout())
	return err
}

func flood(w *mpi.Comm) error {
	for w.Context().Err() == nil {
		fmt.Fprintln(w.Stdout(), "more")
	}
	return nil
}

// ready prints the process's id once all ranks run.
func ready(w *mpi.Comm) error {
	err := w.Barrier()
	fmt.Fprintln(w.Stdout(), os.Getpid())
	return err
}

// wait takes no notice of the job's end. With an argument, nor of interrupts.
func wait(w *mpi.Comm) error {
	interrupts := make(chan os.Signal, 1)
	if len(os.Args) > 2 {
		signal.Notify(interrupts, os.Interrupt)
	}
	if err := ready(w); err != nil {
		return err
	}
	select {
	case <-interrupts:
		fmt.Fprintln(w.Stdout(), "interrupted")
		time.Sleep(time.Hour)
	case <-time.After(time.Hour):
	}
	return nil
}

func cleanUp(w *mpi.Comm) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	if err := ready(w); err != nil {
		return err
	}
	<-interrupts
	if err := w.Barrier(); err != nil {
		return err
	}
	_, err := io.WriteString(w.Stdout(), "cleaned\n")
	return err
}

func child(w *mpi.Comm) error {
	if w.Rank() != 0 {
		return nil
	}
	cmd := exec.Command(os.Args[0], "hello")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// traffic checks messages around a ring and collectives, and prints the route to the last rank.
func traffic(w *mpi.Comm) error {
	rank, size := w.Rank(), w.Size()
	next, previous := (rank+1)%size, (rank+size-1)%size
	message := func(from, length int) []byte {
		data := make([]byte, length)
		for i := range data {
			data[i] = byte(from + i%251)
		}
		return data
	}
	for _, length := range []int{0, 8, 5000, 3 << 20} {
		got := make([]byte, length)
		if _, err := mpi.Sendrecv(w, message(rank, length), next, 0, got, previous, 0); err != nil {
			return err
		}
		if !bytes.Equal(got, message(previous, length)) {
			return fmt.Errorf("a message of %d bytes is wrong", length)
		}
	}
	sums := slices.Repeat([]int{rank}, 100_000)
	if err := mpi.Allreduce(w, sums, sums, mpi.Sum); err != nil {
		return err
	}
	names, err := mpi.AllgatherValue(w, strconv.Itoa(rank))
	if err == nil && rank == 0 {
		fmt.Println(w.Route(size - 1)[0].Transport, slices.Compact(sums), names)
	}
	return err
}

// stream has rank 1 die while rank 0 sends to it.
func stream(w *mpi.Comm) error {
	data := make([]byte, 1<<20)
	for w.Rank() == 0 {
		if err := mpi.Send(w, data, 1, 0); err != nil {
			fmt.Println("the sender got an error")
			return err
		}
	}
	for range 20 {
		if _, err := mpi.Recv(w, data, 0, 0); err != nil {
			return err
		}
	}
	die()
	return nil
}
