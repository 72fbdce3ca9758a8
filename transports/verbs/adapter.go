//go:build verbs && linux && cgo

package verbs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

const (
	eagerLimit = 8 << 10
	bufferSize = eagerLimit + 64 // with the head of a message, in whole cache lines

	receiveBuffers = 128
	sendBuffers    = 64

	datagramBufferSize = 128
	datagramBuffers    = 256 // for receiving; there is one more for sending
)

// Every work request holds one buffer until its completion is polled, and has
// that buffer's number as its ID. So the completion queue cannot overflow, however
// many peers there are. These are the first numbers of each kind.
const (
	firstReceive  = 0
	firstSend     = firstReceive + receiveBuffers
	firstDatagram = firstSend + sendBuffers
	datagramOut   = firstDatagram + datagramBuffers
	allBuffers    = datagramOut + 1

	arenaSize = firstDatagram*bufferSize + (allBuffers-firstDatagram)*datagramBufferSize
)

// An adapter is what a module has on its device for all peers together.
type adapter struct {
	device    *ibv.Device
	arena     arena
	region    *ibv.Region // of the arena
	cq        *ibv.CQ
	srq       *ibv.SRQ
	datagrams *ibv.UD
	made      []io.Closer // the above, in the order of their making
}

// An arena is the memory of the buffers, outside Go's heap.
type arena []byte

func (a arena) Close() error { return os.NewSyscallError("munmap", unix.Munmap(a)) }

// open must be followed by close even if it fails.
func (a *adapter) open(p port) (err error) {
	a.device, err = ibv.Open(p.device)
	if err != nil {
		return err
	}
	a.made = append(a.made, a.device)
	a.arena, err = unix.Mmap(-1, 0, arenaSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return os.NewSyscallError("mmap", err)
	}
	a.made = append(a.made, a.arena)
	a.region, err = a.device.Register(a.arena, ibv.LocalWrite)
	if err != nil {
		return fmt.Errorf("cannot register %d KiB of buffers: %w", arenaSize>>10, withMemlockAdvice(err))
	}
	a.made = append(a.made, a.region)
	a.cq, err = a.device.NewCQ(allBuffers)
	if err != nil {
		return withMemlockAdvice(err)
	}
	a.made = append(a.made, a.cq)
	a.srq, err = a.device.NewSRQ(receiveBuffers)
	if err != nil {
		return withMemlockAdvice(err)
	}
	a.made = append(a.made, a.srq)
	a.datagrams, err = a.device.NewUD(p.Number, a.cq, 1, datagramBuffers)
	if err != nil {
		return withMemlockAdvice(err)
	}
	a.made = append(a.made, a.datagrams)

	for id := firstReceive; id < firstSend && err == nil; id++ {
		err = a.expect(id)
	}
	for id := firstDatagram; id < datagramOut && err == nil; id++ {
		err = a.expect(id)
	}
	return err
}

func (a *adapter) buffer(id int) []byte {
	if id < firstDatagram {
		return a.arena[id*bufferSize:][:bufferSize:bufferSize]
	}
	return a.arena[firstDatagram*bufferSize+(id-firstDatagram)*datagramBufferSize:][:datagramBufferSize:datagramBufferSize]
}

// expect posts a buffer for receiving.
func (a *adapter) expect(id int) error {
	if id < firstDatagram {
		return a.srq.Receive(id, a.region.Span(a.buffer(id)))
	}
	return a.datagrams.Receive(id, a.region.Span(a.buffer(id)))
}

// close releases everything, each object before those that it depends on: first
// the peers' queue pairs, and their addresses once no datagram can be under way.
func (a *adapter) close(queuePairs, addresses []io.Closer) error {
	order := slices.Concat(a.made, queuePairs)
	if len(addresses) > 0 {
		order = slices.Insert(order, slices.Index(order, io.Closer(a.datagrams)), addresses...)
	}
	var errs []error
	for _, object := range slices.Backward(order) {
		errs = append(errs, object.Close())
	}
	return errors.Join(errs...)
}
