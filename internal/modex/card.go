// Package modex is what the processes of a job tell each other in the wire-up: their cards,
// and the directory that is made of all.
package modex

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/bootstrap"
	"github.com/mpigo/mpigo/internal/codec"
)

const (
	// wireVersion changes with the meaning of any card, header or payload.
	wireVersion = 19
	// A card is its wire version, its length and that of its Common, as 32 bits
	// each, and then the Common as JSON and the Particular as a message of particularCodec.
	cardPrefix = 12
	maxCard    = 16 << 20
)

// A Card is what a process publishes about itself and its ranks.
type Card struct {
	*Common
	Particular
}

// Common is the part of a card that is usually the same throughout a job. Cards that
// have arrived share it where it is equal.
type Common struct {
	Job            string
	Version        string // of the library, if the build has recorded one
	Arch           string
	Params         uint64 // the hash of those that must agree
	Oversubscribed bool   // its ranks do not each have a core
	Recovery       bool
	HasPorts       bool              // of RDMA devices
	Probes         bool              // some of its modules are probed before add_procs
	Lacks          map[string]string // why a transport has none
}

// Particular is the rest of a card.
type Particular struct {
	Host       string
	Process    int
	Ranks      bootstrap.RankSet
	Transports []pml.Cards // each module's address
}

// libraryVersion returns the version of this module that the program requires. A
// program inside the module, or with a copy in its place, has none.
var libraryVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range info.Deps {
			if m.Path == "github.com/mpigo/mpigo" && m.Replace == nil && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return ""
})

// architecture names what must agree for memory to be sent as it is.
func architecture() string {
	order := "big"
	if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		order = "little"
	}
	return fmt.Sprintf("%d-bit %s-endian", strconv.IntSize, order)
}

// Own returns the card of this process, with what its build and its identity say filled in.
func Own(id *bootstrap.Identity) *Card {
	return &Card{
		&Common{Job: id.Job, Version: libraryVersion(), Arch: architecture(), Lacks: make(map[string]string)},
		Particular{Host: id.Host, Process: id.Process},
	}
}

// particularCodec is several times faster than JSON, and each process decodes the cards of all.
var particularCodec = sync.OnceValue(func() *codec.Codec { return codec.For(reflect.TypeFor[Particular]()) })

// marshal returns the card as other processes get it.
func (c *Card) marshal() ([]byte, error) {
	common, commonErr := json.Marshal(c.Common) // which sorts maps, so equal values have equal bytes
	particular, particularErr := particularCodec().Encode(reflect.ValueOf(&c.Particular))
	data := binary.BigEndian.AppendUint32(nil, wireVersion)
	data = binary.BigEndian.AppendUint32(data, uint32(len(common)+len(particular)))
	data = binary.BigEndian.AppendUint32(data, uint32(len(common)))
	return slices.Concat(data, common, particular), errors.Join(commonErr, particularErr)
}

// unmarshalCard takes the Common from known, which is by encoding, or adds it.
func unmarshalCard(data []byte, known map[string]*Common) (*Card, error) {
	if len(data) < cardPrefix || len(data) > maxCard {
		return nil, fmt.Errorf("its card has %d bytes, not %d to %d", len(data), cardPrefix, maxCard)
	}
	version, length, body := binary.BigEndian.Uint32(data), binary.BigEndian.Uint32(data[4:]), data[cardPrefix:]
	if version != wireVersion {
		return nil, fmt.Errorf("it speaks wire version %d and this process %d; build both with one version of mpigo",
			version, wireVersion)
	}
	if uint64(length) != uint64(len(body)) {
		return nil, fmt.Errorf("its card has %d bytes but claims %d", len(body), length)
	}
	split := min(binary.BigEndian.Uint32(data[8:]), length)
	common, particular := body[:split], body[split:]
	c := &Card{Common: known[string(common)]}
	if c.Common == nil {
		c.Common = new(Common)
		if err := json.Unmarshal(common, c.Common); err != nil {
			return nil, fmt.Errorf("its card is malformed: %w", err)
		}
		known[string(common)] = c.Common
	}
	if err := particularCodec().Decode(particular, reflect.ValueOf(&c.Particular)); err != nil {
		return nil, fmt.Errorf("its card is malformed: %w", err)
	}
	return c, nil
}

// admits says why the card of process index cannot be in one job with c.
func (c *Card) admits(peer *Card, index int) error {
	switch {
	case peer.Job != c.Job:
		return fmt.Errorf("it belongs to job %q and this process to %q", peer.Job, c.Job)
	case peer.Process != index:
		return fmt.Errorf("it calls itself process %d", peer.Process)
	case peer.Version != c.Version && peer.Version != "" && c.Version != "":
		return fmt.Errorf("it has mpigo %s and this process %s; build both with one version", peer.Version, c.Version)
	case peer.Arch != c.Arch:
		return fmt.Errorf("it is %s and this process %s", peer.Arch, c.Arch)
	case peer.Params != c.Params:
		return fmt.Errorf("its parameters differ from those of process %d; give all processes the same", c.Process)
	case peer.Recovery != c.Recovery:
		return fmt.Errorf("only one of it and process %d has WithRecovery; give it to all", c.Process)
	case len(peer.Ranks) == 0:
		return errors.New("it has no ranks")
	}
	return nil
}
