package rdma

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/memory"
)

// exposures holds the regions of a module that peers may write. No other allows that.
type exposures struct {
	mu   sync.Mutex
	open []*exposure // by address
}

// An exposure is one of them.
type exposure struct {
	of *exposures
	*region
}

var _ extension.RDMAModule = (*Module)(nil)

// Expose implements extension.RDMAModule.
func (m *Module) Expose(b []byte) (extension.RemoteAddress, io.Closer, bool) {
	m.mu.Lock()
	if m.closed || m.described.MaxRDMA == 0 {
		m.mu.Unlock()
		return extension.RemoteAddress{}, nil, false
	}
	m.users.Add(1)
	defer m.users.Done()
	m.mu.Unlock()

	r := m.registerWindow(b)
	if r == nil {
		return extension.RemoteAddress{}, nil, false
	}
	x := &m.exposed
	x.mu.Lock()
	defer x.mu.Unlock()
	own := &exposure{x, r}
	x.open = slices.Insert(x.open, x.after(r.start()), own)
	return extension.RemoteAddress{Module: m.card().moduleID(), Address: r.Remote.Address, Key: r.Remote.Key}, own, true
}

// after returns the index of the first region that starts beyond an address.
func (x *exposures) after(address uintptr) int {
	i, _ := slices.BinarySearchFunc(x.open, address+1, func(r *exposure, a uintptr) int { return cmp.Compare(r.start(), a) })
	return i
}

// share returns the region that starts last before b, for one more user, if b lies in it.
func (x *exposures) share(b []byte) *region {
	x.mu.Lock()
	defer x.mu.Unlock()
	address := memory.Address(b)
	i := x.after(address)
	if i == 0 {
		return nil
	}
	r := x.open[i-1].region
	if address+uintptr(len(b)) > r.start()+uintptr(len(r.bytes)) {
		return nil
	}
	r.users.Add(1)
	return r
}

// Close ends the peers' access, as soon as no transfer of this process uses the memory. A
// write or read that comes later breaks its link, so the two processes lose each other.
func (x *exposure) Close() error {
	x.of.mu.Lock()
	defer x.of.mu.Unlock()
	i := slices.Index(x.of.open, x)
	if i < 0 {
		return nil
	}
	x.of.open = slices.Delete(x.of.open, i, i+1)
	return x.release()
}

// close closes those that are left.
func (x *exposures) close() (err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, r := range x.open {
		err = errors.Join(err, r.release())
	}
	x.open = nil
	return err
}
