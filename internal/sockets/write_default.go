//go:build !linux

package sockets

func write(conn socket, p []byte) (int, error) { return conn.Write(p) }
