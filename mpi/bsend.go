package mpi

import (
	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/comm"
)

// Bsend is [Send], but never waits for the receive: it copies a message that would wait. The message keeps
// its place among the sender's other messages, and is delivered even after the sender's body
// has returned, or has failed under [WithRecovery]. If the sender's process is killed first, the copy
// goes with it, and the receive that matches the message gives [ErrProcFailed].
//
// The copies that await their receive may hold as much memory in each process as the parameter
// bsend_limit says, 1 GiB by default. Past that, Bsend sends nothing and gives [ErrBuffer].
//
// A copy is dropped if the receiver returns, fails or frees c without receiving it, or if c is
// revoked. The parameter check reports a message that was never received.
func Bsend[T any](c *Comm, buf []T, dest, tag int) error {
	_, err := send(c, buf, dest, tag, &callBsend)
	return err
}

var callBsend = comm.Call{Name: "Bsend", Mode: pml.Send, Buffered: true}
