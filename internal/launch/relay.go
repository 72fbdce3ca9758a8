package launch

import (
	"io"
	"os"

	"github.com/mpigo/mpigo/internal/launch/routed"
)

// relayOutput prints what a host's daemon sends, and returns after the last.
func (c *cluster) relayOutput(h *host) {
	for range h.outputs.Ready() {
		o := h.outputs.Take()
		if o == nil {
			break
		}
		c.printer.print(*o)
		c.order(h, creditOrder{o.cost()})
	}
	// A host that is lost has not ended its channels.
	for _, p := range h.processes {
		for each := range channels {
			c.printer.print(output{Process: p.Index, Channel: each})
		}
	}
}

// relaysInput reports whether a process of h must get standard input through
// the launcher. Besides a distance, a terminal calls for that, which a process
// in a group of its own may not read.
func relaysInput(h *host, direct bool) bool {
	return h.member != routed.Root || !direct && isTerminal(os.Stdin)
}

// relayInput sends one piece of standard input, or its end.
func (c *cluster) relayInput(h *host) {
	text := make([]byte, 64<<10)
	n, _ := io.ReadAtLeast(os.Stdin, text, 1) // whatever fails, the input is at its end
	c.order(h, inputOrder{text[:n]})
}
