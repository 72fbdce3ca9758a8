package launch

import "sync"

// windowSize is the most output of one host that may be on its way to the launcher's reader.
const windowSize = 256 << 10

// cost counts a message's overhead too, so that short lines cannot pile up.
func (o output) cost() int { return len(o.Text) + 128 }

// A window holds processes back while the launcher's reader is slow.
type window struct {
	earned *sync.Cond
	left   int
}

func newWindow() *window { return &window{sync.NewCond(new(sync.Mutex)), windowSize} }

// spend may overdraw by one message, so that any size can pass.
func (w *window) spend(cost int) {
	w.earned.L.Lock()
	defer w.earned.L.Unlock()
	for w.left <= 0 {
		w.earned.Wait()
	}
	w.left -= cost
}

func (w *window) earn(cost int) {
	w.earned.L.Lock()
	defer w.earned.L.Unlock()
	w.left += cost
	w.earned.Broadcast()
}
