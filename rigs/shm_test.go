//go:build rigs

package rigs

import "testing"

func TestShmNeedsNoDevShm(t *testing.T) {
	on(t, "node1", "mount -t tmpfs -o ro,size=4k tmpfs /dev/shm")
	t.Cleanup(func() { on(t, "node1", "umount /dev/shm") })
	runMixed(t, "shm  100%", func(p *plan) { p.Node, p.Host = "node1", "node1" })
}
