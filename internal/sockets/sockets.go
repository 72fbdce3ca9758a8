// Package sockets writes to sockets without raising SIGPIPE, and tells network stacks apart.
//
// Package net lets the kernel raise SIGPIPE when the other end has gone, and
// Go's handler drops it. But a debugger stops on it, and a program that has asked
// for it, or a C library's handler, takes it for its own.
package sockets

import (
	"io"
	"syscall"
)

// Write is w.Write. If w has a descriptor, that must be a socket's. As in package
// net, the writes of several goroutines do not mix.
func Write(w io.Writer, p []byte) (int, error) {
	if conn, ok := w.(socket); ok {
		return write(conn, p)
	}
	return w.Write(p)
}

type socket interface {
	io.Writer
	syscall.Conn
}
