package osc

import (
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
)

// A transfer is an operation that lasts until the target has answered, or its device has. Its origin's mu guards it.
type transfer struct {
	origin  *origin
	serial  uint64
	request *pml.Request // nil if it is detached: over for its caller, and with a copy of the data
	dst     []byte       // of a get or a fetch
	missing int          // the bytes that the target has yet to store or to send
	users   int          // whoever starts it, and the transports that have its memory
	credit  uint64       // that it has taken for a copy of its data, at either end
	err     error

	payload []byte      // its own; the starter may use it without mu
	done    func(error) // release, without allocating
	next    *transfer   // in the free list
}

// begin returns a transfer that has the caller as its user, or nil if the link is lost and req has been told.
func (o *origin) begin(req *pml.Request, dst []byte, missing int) *transfer {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lost != nil {
		req.Complete(o.lost)
		return nil
	}
	return o.enter(req, dst, missing)
}

// beginDetached is begin for a put that has no request, if there is the credit for it.
func (o *origin) beginDetached(src []byte, missing int) (*transfer, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lost != nil || o.isCongested(len(src)) {
		return nil, o.lost
	}
	t := o.enter(nil, nil, missing)
	t.payload = append(t.payload[:0], src...)
	t.takeCredit(len(src))
	return t, nil
}

// beginGet is begin for a get. The target may answer it with a copy if it has taken credit.
func (o *origin) beginGet(req *pml.Request, dst []byte) (t *transfer, copied bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lost != nil {
		req.Complete(o.lost)
		return nil, false
	}
	t, copied = o.enter(req, dst, len(dst)), len(dst) <= sentLimit(o.wire) && !o.isCongested(len(dst))
	if copied {
		t.takeCredit(len(dst))
	}
	return t, copied
}

// takeCredit is called with mu.
func (t *transfer) takeCredit(size int) {
	t.credit = cost(size)
	t.origin.copied += t.credit
}

// enter is called with mu.
func (o *origin) enter(req *pml.Request, dst []byte, missing int) *transfer {
	t := o.free
	if t == nil {
		t = &transfer{origin: o}
		t.done = t.release
	}
	if o.transfers == nil {
		o.transfers = make(map[uint64]*transfer)
	}
	o.serial++
	o.free, o.transfers[o.serial] = t.next, t
	t.serial, t.request, t.dst, t.missing, t.users, t.err = o.serial, req, dst, missing, 1, nil
	o.unsettled.Store(true)
	o.wire.Begin()
	return t
}

// use adds a user, who must call release.
func (t *transfer) use() {
	t.origin.mu.Lock()
	defer t.origin.mu.Unlock()
	t.users++
}

// release takes a user off, whose error loses the link.
func (t *transfer) release(err error) {
	o := t.origin
	if err != nil {
		o.wire.Lost(err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	t.users--
	o.endIfOver(t)
}

// maxKept is how many transfers may have been under way for one that ends to be kept for reuse.
const maxKept = 1024

// endIfOver is called with mu.
func (o *origin) endIfOver(t *transfer) {
	if t.users > 0 || t.missing > 0 {
		return
	}
	req, err := t.request, t.err
	o.copied, t.credit = o.copied-t.credit, 0
	delete(o.transfers, t.serial)
	t.request, t.dst = nil, nil
	if len(o.transfers) < maxKept {
		t.next, o.free = o.free, t
	}
	o.settle() // first, so that a flush by the request's owner finds nothing to wait for
	if req != nil {
		req.Complete(err)
	}
	o.wire.End()
}

// answered calls take for the transfer that an answer names. An answer may still come after the link is lost.
func (o *origin) answered(serial uint64, take func(*transfer) bool) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	t := o.transfers[serial]
	if t == nil || !take(t) {
		return pml.ErrFrame
	}
	o.endIfOver(t)
	return nil
}

func (o *origin) stored(serial, size uint64) error {
	return o.answered(serial, func(t *transfer) bool {
		fits := t.dst == nil && size <= uint64(t.missing)
		if fits {
			t.missing -= int(size)
		}
		return fits
	})
}

var errGone = fmt.Errorf("%w: the target has freed the window", fault.ErrComm)

func (o *origin) refused(serial uint64) error {
	return o.answered(serial, func(t *transfer) bool {
		t.missing, t.err = 0, errGone
		return true
	})
}

// receive takes data that has come in a frame.
func (o *origin) receive(f *frame, payload []byte) error {
	return o.answered(f.serial, func(t *transfer) bool {
		dst := t.expects(f.value, len(payload))
		t.missing -= copy(dst, payload)
		return dst != nil
	})
}

// place returns where streamed data goes. Unless it fails, placed must follow.
func (o *origin) place(f *frame, size int) (dst []byte, err error) {
	err = o.answered(f.serial, func(t *transfer) bool {
		dst = t.expects(f.value, size)
		if dst != nil {
			t.users, t.missing = t.users+1, t.missing-size
		}
		return dst != nil
	})
	return dst, err
}

func (o *origin) placed(serial uint64) {
	_ = o.answered(serial, func(t *transfer) bool { // its user has kept it there
		t.users--
		return true
	})
}

// expects returns the memory for data, or nil if the transfer has no use for it.
func (t *transfer) expects(offset uint64, size int) []byte {
	if size > t.missing {
		return nil
	}
	return within(t.dst, offset, uint64(size))
}
