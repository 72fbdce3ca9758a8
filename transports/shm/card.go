//go:build linux

package shm

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mpigo/mpigo/internal/abstract"
)

// A card says where a module listens, or why it takes no peers. It travels as a verdict, and
// then the name, the place and the process ID unless that is a refusal.
type card struct {
	name    abstract.Name
	place   place
	pid     int32 // in the process's own namespace
	refusal error
}

func newCard() card {
	c := card{name: abstract.NewName(), pid: int32(os.Getpid())}
	c.place = place(c.name) // which no other process has
	if here, known := locate(); known {
		c.place = here
	}
	return c
}

func (c card) marshal() []byte {
	if c.refusal != nil {
		return verdictOn(c.refusal)
	}
	return binary.BigEndian.AppendUint32(slices.Concat(verdictOn(nil), c.name[:], c.place[:]), uint32(c.pid))
}

func parseCard(cards [][]byte) (card, error) {
	const (
		placeAt = 1 + len(abstract.Name{})
		pidAt   = placeAt + len(place{})
	)
	switch {
	case len(cards) == 0:
		return card{}, errors.New("the peer has no shared memory")
	case len(cards[0]) > 0 && cards[0][0] != accepted:
		return card{}, readVerdict(bytes.NewReader(cards[0]))
	case len(cards) > 1 || len(cards[0]) != pidAt+4:
		return card{}, errors.New("the peer's card is malformed")
	}
	b := cards[0]
	return card{name: abstract.Name(b[1:]), place: place(b[placeAt:]), pid: int32(binary.BigEndian.Uint32(b[pidAt:]))}, nil
}

// A place is a digest of what decides whether one process may connect to another: the
// running kernel, the network namespace, the user and the security label.
type place [16]byte

func locate() (here place, known bool) {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	network, networkErr := os.Readlink("/proc/self/ns/net")
	// A kernel may be built without these two.
	users, _ := os.Readlink("/proc/self/ns/user")
	label, _ := os.ReadFile("/proc/self/attr/current")
	sum := sha256.Sum256(fmt.Appendln(boot, network, users, os.Geteuid(), label))
	return place(sum[:]), bootErr == nil && networkErr == nil
}
