//go:build verbs && linux && cgo

package verbs

import (
	"errors"
	"io"
	"sync"

	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// exposures holds the regions of a module that peers may write. No other allows that.
type exposures struct {
	mu   sync.Mutex               // held while one is registered or closed
	open map[*ibv.Region]struct{} // nil once the module has closed
}

// An exposure is one of them.
type exposure struct {
	of     *exposures
	region *ibv.Region
}

var _ extension.RDMAModule = (*module)(nil)

// Expose implements extension.RDMAModule.
func (m *module) Expose(b []byte) (extension.RemoteAddress, io.Closer, bool) {
	x := &m.exposed
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.open == nil {
		return extension.RemoteAddress{}, nil, false
	}
	region := m.registerWindow(b)
	if region == nil {
		return extension.RemoteAddress{}, nil, false
	}
	x.open[region] = struct{}{}
	start := region.Remote()
	return extension.RemoteAddress{Module: m.card().moduleID(), Address: start.Address, Key: uint64(start.Key)}, exposure{x, region}, true
}

// Close ends the peers' access, unless that has been done. A write or read that
// comes later breaks its queue pair, so the two processes lose each other.
func (x exposure) Close() error {
	x.of.mu.Lock()
	defer x.of.mu.Unlock()
	if _, open := x.of.open[x.region]; !open {
		return nil
	}
	delete(x.of.open, x.region)
	return x.region.Close()
}

// close closes those that are left, and refuses new ones.
func (x *exposures) close() (err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for region := range x.open {
		err = errors.Join(err, region.Close())
	}
	x.open = nil
	return err
}
