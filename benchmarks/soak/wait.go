package main

import (
	"cmp"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

const maxPolls = 100

// wait takes a request's result in one of the ways that there are.
func (l *lane) wait(r mpi.Request) (mpi.Status, error) {
	switch l.own.IntN(6) {
	case 0:
		l.awaitDone(r.Done())
	case 1:
		for polls := range maxPolls {
			if status, done, err := r.Test(); done {
				l.note(polls)
				return status, err
			}
		}
	case 2:
		_, status, err := mpi.WaitAny([]mpi.Request{{}, r})
		return status, err
	}
	return r.Wait()
}

// awaitDone only looks at the channel for a while if the job is simulated, where a rank must not block outside the library.
func (l *lane) awaitDone(done <-chan struct{}) {
	if l.transcript == nil {
		<-done
		return
	}
	for d := time.Microsecond; d < time.Second && l.comm.Sleep(d) == nil; d *= 2 {
		select {
		case <-done:
			return
		default:
		}
	}
}

func (l *lane) waitAll(reqs []mpi.Request) (err error) {
	switch l.own.IntN(6) {
	case 0:
		for i := 0; i != mpi.Undefined && err == nil; {
			i, _, err = mpi.WaitAny(reqs)
			l.note(i)
		}
	case 1:
		for i := len(reqs) - 1; i >= 0 && err == nil; i-- {
			_, err = l.wait(reqs[i])
		}
	case 2:
		for i, result := range mpi.TestEach(reqs) {
			l.note(i)
			err = cmp.Or(err, result.Err)
		}
		fallthrough
	case 3:
		for i, result := range mpi.WaitEach(reqs) {
			l.note(i)
			err = cmp.Or(err, result.Err)
			if l.own.IntN(16) == 0 {
				break
			}
		}
		err = cmp.Or(err, mpi.WaitAll(reqs...))
	default:
		err = mpi.WaitAll(reqs...)
	}
	return err
}
