// Package check finds what the parameter check looks for in one process: buffers and requests that
// are misused, and errors that the program may have dropped.
package check

import (
	"container/list"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
	"github.com/mpigo/mpigo/internal/typemap"
)

// An Audit follows the buffers and requests of one rank. Any goroutine may call its methods.
type Audit struct {
	mu       sync.Mutex
	requests list.List // the claims for which the user has one, from the oldest on

	// No two buffers that are being written share a byte.
	written sortedTargets // the contiguous ones
	inViews addressSet    // the bytes of the others
	views   list.List     // the claims that have such
}

// A Claim is one call's use of memory, from its start until its result is taken.
type Claim struct {
	call    string
	site    stacks.Site
	request *list.Element // or nil
	view    *list.Element // its place in views, or nil
	changed bool
	reads   []typemap.Buffer // that must not change
	hash    uint64           // of those
	writes  []typemap.Buffer
	leave   func() // takes it out of a Sharing, or is nil
}

// Site returns the line of the call.
func (c *Claim) Site() stacks.Site { return c.site }

// A target is contiguous memory that a call writes.
type target struct {
	bytes []byte
	*Claim
}

var auditSeed = maphash.MakeSeed()

func hashOf(buffers []typemap.Buffer) uint64 {
	var hash maphash.Hash
	hash.SetSeed(auditSeed)
	for _, b := range buffers {
		for offset, length := range b.Runs {
			_, _ = hash.Write(b.Bytes[offset:][:length]) // it never fails
		}
	}
	return hash.Sum64()
}

// contiguousWriter returns a claim that writes some of b as part of a contiguous buffer, or nil.
func (a *Audit) contiguousWriter(b typemap.Buffer) *Claim {
	if a.written.writer(b.Bytes) == nil {
		return nil
	}
	for offset, length := range b.Runs {
		if c := a.written.writer(b.Bytes[offset:][:length]); c != nil {
			return c
		}
	}
	return nil
}

// writer returns a claim that writes some of b, or nil. It searches the views only if one does.
func (a *Audit) writer(b typemap.Buffer) *Claim {
	if a.inViews.meets(b) {
		for e := a.views.Front(); e != nil; e = e.Next() {
			if c := e.Value.(*Claim); slices.ContainsFunc(c.writes, func(w typemap.Buffer) bool { return typemap.Overlap(w, b) }) {
				return c
			}
		}
	}
	return a.contiguousWriter(b)
}

// Claim enters a call that is about to use buffers, of which those that it writes
// are apart. It refuses one that another call is writing.
func (a *Audit) Claim(call string, reads, writes []typemap.Buffer) (*Claim, error) {
	c := &Claim{call: call}
	_, c.site = stacks.Caller()
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, b := range slices.Concat(reads, writes) {
		if other := a.writer(b); other != nil {
			return nil, fmt.Errorf("%w: %s at %v uses memory that %s at %v has yet to receive into",
				fault.ErrBuffer, call, c.site, other.call, other.site)
		}
	}
	for _, b := range writes {
		a.addWrite(c, b)
	}
	for _, b := range reads {
		if !a.inViews.meets(b) && a.contiguousWriter(b) == nil {
			c.reads = append(c.reads, b) // it is not in place
		}
	}
	return c, nil
}

func (a *Audit) addWrite(c *Claim, b typemap.Buffer) {
	if len(b.Bytes) == 0 {
		return
	}
	c.writes = append(c.writes, b)
	if b.Map == nil {
		a.written.insert(target{b.Bytes, c})
		return
	}
	a.inViews.add(b)
	if c.view == nil {
		c.view = a.views.PushBack(c)
	}
}

// ExpectWait says that the user gets a request for a call, and so has the chance to
// change what it sends, or to forget it.
func (a *Audit) ExpectWait(c *Claim) {
	a.mu.Lock()
	defer a.mu.Unlock()
	c.request, c.hash = a.requests.PushBack(c), hashOf(c.reads)
}

// Release gives the buffers of a call that has completed back to the user.
func (a *Audit) Release(c *Claim) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, b := range c.writes {
		if b.Map != nil {
			a.inViews.remove(b)
		} else {
			a.written.remove(b.Bytes)
		}
	}
	if c.view != nil {
		a.views.Remove(c.view)
	}
	if c.leave != nil {
		c.leave()
	}
	c.changed = c.changed || c.request != nil && c.reads != nil && hashOf(c.reads) != c.hash
	c.reads, c.writes, c.view, c.leave = nil, nil, nil, nil
}

// Settle is Release for a call whose result is being taken. It says whether what
// that sends was changed too early.
func (a *Audit) Settle(c *Claim) error {
	a.Release(c)
	a.mu.Lock()
	defer a.mu.Unlock()
	if c.request != nil {
		a.requests.Remove(c.request)
	}
	if c.changed {
		return fault.Classify(fmt.Sprintf("the send buffer of %s at %v was changed in flight", c.call, c.site), fault.ErrBuffer)
	}
	return nil
}

// Unfinished returns an error for the first request whose result has not been taken.
func (a *Audit) Unfinished() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.requests.Len() == 0 {
		return nil
	}
	c := a.requests.Front().Value.(*Claim)
	return fmt.Errorf("%w: %s at %v was never waited for", fault.ErrRequest, c.call, c.site)
}
