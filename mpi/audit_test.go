package mpi_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/mpi"
)

// closeCalls are right, but only just. Each gets a buffer of eight elements, and
// sends to the next rank what it receives from the one before.
var closeCalls = map[string]func(c *mpi.Comm, buf []int32, from, to int) error{
	"one buffer in several sends": func(c *mpi.Comm, buf []int32, from, to int) error {
		first, second := mpi.Isend(c, buf, to, 0), mpi.Isend(c, buf[2:], to, 0)
		return cmp.Or(get(c, 8, from, 0), get(c, 8, from, 0), mpi.WaitAll(first, second))
	},
	"adjacent and empty receives": func(c *mpi.Comm, buf []int32, from, to int) error {
		reqs := []mpi.Request{mpi.Irecv(c, buf[4:], from, 0), mpi.Irecv(c, buf[:4], from, 0), mpi.Irecv(c, buf[2:2], from, 0)}
		return cmp.Or(put(c, 4, to, 0), put(c, 4, to, 0), mpi.Send(c, buf[5:5], to, 0), mpi.WaitAll(reqs...))
	},
	"reuse between Done and Wait": func(c *mpi.Comm, buf []int32, from, to int) error {
		out, in := mpi.Isend(c, buf[:4], to, 0), mpi.Irecv(c, buf[4:], from, 0)
		<-out.Done()
		<-in.Done()
		return cmp.Or(mpi.Bcast(c, fill(buf, 9), 0), mpi.WaitAll(out, in))
	},
	"result taken by Test": func(c *mpi.Comm, buf []int32, from, to int) error {
		r := mpi.Irecv(c, buf, from, 0)
		for err, done := put(c, 8, to, 0), false; ; _, done, err = r.Test() {
			if done || err != nil {
				return err
			}
		}
	},
	"replacing Sendrecv": func(c *mpi.Comm, buf []int32, from, to int) error {
		return errorOf(mpi.Sendrecv(c, buf, to, 0, buf, from, 0))
	},
	"value changed after IsendValue": func(c *mpi.Comm, buf []int32, from, to int) error {
		r := mpi.IsendValue(c, buf, to, 0)
		return cmp.Or(errorOf(mpi.Recv(c, buf, from, 0)), mpi.WaitAll(r))
	},
	"persistent buffer changed between starts": func(c *mpi.Comm, buf []int32, from, to int) (err error) {
		out, in := mpi.SendInit(c, buf[:4], to, 0), mpi.RecvInit(c, buf[4:], from, 0)
		for seed := range 3 {
			fill(buf, seed)
			err = cmp.Or(err, mpi.WaitAll(in.Start(), out.Start()))
		}
		return err
	},
	"in place": func(c *mpi.Comm, buf []int32, _, _ int) error {
		own, parts := buf[2*c.Rank():][:2], mpi.Parts(buf, []int{2, 2, 2, 2})
		return cmp.Or(mpi.WaitAll(mpi.Iallreduce(c, buf, buf, mpi.Sum)), mpi.WaitAll(mpi.Iallgather(c, own, buf)),
			mpi.WaitAll(mpi.IreduceScatter(c, buf, own, mpi.Sum)), mpi.WaitAll(mpi.Iscatter(c, buf, own, 1)),
			mpi.WaitAll(mpi.Iallgatherv(c, own, parts)), mpi.WaitAll(mpi.Iscatterv(c, parts, own, 2)))
	},
	"buffer that only the root uses": func(c *mpi.Comm, buf []int32, _, _ int) error {
		if c.Rank() == 0 {
			return cmp.Or(mpi.WaitAll(mpi.Igather(c, int32s(2), buf, 0)),
				mpi.WaitAll(mpi.Iscatter(c, buf, int32s(2), 0), mpi.Ibcast(c, buf, 0)))
		}
		return mpi.WaitAll(mpi.Igather(c, int32s(2), buf, 0), mpi.Iscatter(c, buf, int32s(2), 0), mpi.Ibcast(c, buf, 0))
	},
}

func TestCheckPassesCloseCalls(t *testing.T) {
	parallel(t)
	leaveOut(t, usesPlainGo)
	for name, call := range closeCalls {
		t.Run(name, func(t *testing.T) {
			everywhere(t, []int{4}, func(t testing.TB, c *mpi.Comm) {
				left, right := neighbours(c)
				buf := pattern(c.Rank(), 8)
				for range 2 { // nothing of the first time may hold the buffer
					require.NoError(t, call(c, buf, left, right))
				}
			}, checkOn)
		})
	}
}
