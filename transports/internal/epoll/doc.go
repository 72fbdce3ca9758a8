// Package epoll is what the transports need of Linux's epoll to let ranks poll a descriptor,
// and a goroutine sleep on it while they do not.
package epoll
