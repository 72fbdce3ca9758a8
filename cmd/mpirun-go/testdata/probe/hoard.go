package main

import (
	"os"
	"syscall"

	"github.com/mpigo/mpigo/mpi"
)

// hoard has rank 1 use up its descriptors before its first message.
func hoard(w *mpi.Comm) error { return sendWithoutDescriptors(w, mpi.Ssend[byte]) }

// hoardAndLeave has rank 1 return before it can know that its message is lost.
func hoardAndLeave(w *mpi.Comm) error { return sendWithoutDescriptors(w, mpi.Send[byte]) }

func sendWithoutDescriptors(w *mpi.Comm, send func(*mpi.Comm, []byte, int, int) error) error {
	if w.Rank() == 0 {
		_, err := mpi.Recv(w, []byte{0}, 1, 0)
		return err
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{}); err != nil {
		return err
	}
	return send(w, []byte{0}, 0, 0)
}

// hoardAndReceive has rank 1 use up its descriptors before rank 0 dials it. It takes
// a named pipe, whose end tells rank 0 so.
func hoardAndReceive(w *mpi.Comm) error {
	if w.Rank() == 0 {
		if _, err := os.ReadFile(os.Args[2]); err != nil {
			return err
		}
		return mpi.Ssend(w, []byte{0}, 1, 0)
	}
	fifo, err := syscall.Open(os.Args[2], syscall.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: 64}); err != nil {
		return err
	}
	for err == nil {
		_, err = syscall.Dup(0)
	}
	if err := syscall.Dup3(0, fifo, 0); err != nil { // which closes it, and frees nothing
		return err
	}
	_, err = mpi.Recv(w, []byte{0}, 0, 0)
	return err
}
