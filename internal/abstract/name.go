// Package abstract connects the processes of a host by Linux's abstract Unix sockets,
// which leave nothing in the file system, and passes descriptors between them.
// Any process in the network namespace can connect, so a listener checks its callers.
package abstract

import "crypto/rand"

// A Name is the random part of a socket's name.
type Name [16]byte

// NewName returns a name that no other socket has.
func NewName() (n Name) {
	_, _ = rand.Read(n[:]) // it never fails
	return n
}
