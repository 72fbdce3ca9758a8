package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// startProgram has rank 0 run the command in the arguments.
func startProgram(w *mpi.Comm) error {
	if w.Rank() != 0 {
		return nil
	}
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// isolate is a wrapper that gives the command in the arguments no variable, and only the standard streams.
func isolate() {
	entries, _ := os.ReadDir("/proc/self/fd")
	files := []*os.File{os.Stdin, os.Stdout, os.Stderr}
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd >= len(files) {
			files = append(files, make([]*os.File, fd+1-len(files))...) // nil closes one
		}
	}
	child, err := os.StartProcess(os.Args[2], os.Args[2:], &os.ProcAttr{Env: []string{}, Files: files})
	if err != nil {
		panic(err)
	}
	_, _ = child.Wait()
}

// checkpoint takes as many seconds after SIGTERM as its argument says. Rank 0 exits at once.
func checkpoint(w *mpi.Comm) error {
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	if err := ready(w); err != nil {
		return err
	}
	<-terminated
	if w.Rank() == 0 {
		os.Exit(0)
	}
	time.Sleep(seconds(2))
	fmt.Println("saved")
	return nil
}

// where prints the host's name, and how many ranks share the host.
func where(w *mpi.Comm) error {
	host, err := w.SplitBy(mpi.SameHost)
	if err == nil {
		fmt.Fprintln(w.Stdout(), w.Hostname(), host.Size())
	}
	return err
}
