package verbs

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/bits"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/mpigo/mpigo/transports/internal/rdma"
	"github.com/mpigo/mpigo/transports/verbs/internal/device"
)

// A choice is an active port with what it will put in its packets.
type choice struct {
	device.Port
	name   string // of the device
	limits device.Attributes

	gidIndex                   uint8
	gid                        netip.Prefix // with the length of its subnet; IPv4 where RoCE maps one
	pkeyIndex                  uint16
	serviceLevel, trafficClass uint8
	unwanted                   device.Access // of any region
}

func (p choice) String() string { return fmt.Sprintf("%s:%d", p.name, p.Number) }

// network names the ports that this one can reach.
func (p choice) network() string {
	if p.Ethernet {
		return p.gid.Masked().String()
	}
	return fmt.Sprintf("%v in partition %#04x", p.gid.Masked(), p.PKeys[p.pkeyIndex]&^device.FullMember)
}

// subnetID is the GID prefix on InfiniBand, and a digest of the IP network on RoCE.
func (p choice) subnetID() uint64 {
	if !p.Ethernet {
		return binary.BigEndian.Uint64(p.gid.Addr().AsSlice())
	}
	digest := fnv.New64a()
	_, _ = fmt.Fprint(digest, p.network())
	return digest.Sum64()
}

// The lanes of a link and the Mbit/s of a lane, by their codes.
var (
	lanes    = map[uint8]int{1: 1, 2: 4, 4: 8, 8: 12, 16: 2}
	laneRate = map[uint8]int{1: 2500, 2: 5000, 4: 10_000, 8: 10_000, 16: 14_000, 32: 25_000, 64: 50_000, 128: 100_000}
)

// rate is in Mbit/s, or 0 if unknown.
func (p choice) rate() int { return lanes[p.Width] * laneRate[p.Speed] }

func query(h device.Host, name string) (device.Attributes, error) {
	d, err := h.Open(name)
	if err != nil {
		return device.Attributes{}, err
	}
	attributes, err := d.Query()
	return attributes, errors.Join(err, d.Close())
}

func (t Transport) wants(names func(entry string) bool) bool {
	return len(t.Devices) == 0 || slices.ContainsFunc(t.Devices, names)
}

// choose returns the ports to use, or why there is none.
func (t Transport) choose(h device.Host) ([]choice, error) {
	devices, err := h.Devices()
	if err != nil {
		return nil, err
	}
	if len(devices) == 0 {
		return nil, errors.New("this host has no RDMA device")
	}
	slices.Sort(devices) // so that like hosts pair like ports
	var chosen []choice
	var unusable rdma.Reasons
	var others []string
	for _, name := range devices {
		if !t.wants(func(entry string) bool { return strings.HasPrefix(entry+":", name+":") }) {
			others = append(others, name)
			continue
		}
		attributes, err := query(h, name)
		if err != nil {
			unusable.Add(name, err)
			continue
		}
		for _, described := range attributes.Ports {
			p := choice{Port: described, name: name, limits: attributes}
			if !t.wants(func(entry string) bool { return entry == name || entry == p.String() }) {
				others = append(others, p.String())
			} else if err := p.prepare(t, h); err != nil {
				unusable.Add(p.String(), err)
			} else {
				chosen = append(chosen, p)
			}
		}
	}
	if len(chosen) > 0 {
		return chosen, nil
	}
	if len(others) > 0 {
		unusable.Add(strings.Join(others, ", "), errors.New(`left out by the parameter "verbs_devices"`))
	}
	return nil, fmt.Errorf("no port is usable: %w", unusable.Err())
}

// roceTrafficClass is DSCP 26 with ECN, which UCX uses, and which lossless switches are usually set up for.
const roceTrafficClass = 26<<2 | 2

// prepare checks that the port is usable, and completes the choice.
func (p *choice) prepare(t Transport, h device.Host) error {
	if !p.Active {
		return fmt.Errorf("its state is %q, not active", p.State)
	}
	if p.limits.ReadsOut == 0 || p.limits.ReadsIn == 0 {
		return errors.New("the device has no RDMA read")
	}
	if t.NoPaging {
		p.limits.Paging = device.NoPaging
	}
	if t.StrictOrder {
		p.unwanted = device.Relaxed
	}
	p.serviceLevel = t.ServiceLevel
	if t.TrafficClass != nil {
		p.trafficClass = *t.TrafficClass
	} else if p.Ethernet {
		p.trafficClass = roceTrafficClass
	}
	return cmp.Or(p.chooseGID(t.GIDIndex, h), p.choosePKey(t.Partition))
}

// choosePKey takes the first key with full membership, or else the first with limited
// membership. RoCE has one key, the first.
func (p *choice) choosePKey(wanted uint16) error {
	if p.Ethernet {
		return nil
	}
	for _, membership := range []uint16{device.FullMember, 0} {
		for i, key := range p.PKeys {
			partition := key &^ device.FullMember
			if partition != 0 && partition == cmp.Or(wanted, partition) && key&device.FullMember == membership {
				p.pkeyIndex = uint16(i)
				return nil
			}
		}
	}
	if wanted != 0 {
		return fmt.Errorf("it is not in partition %#04x", wanted)
	}
	return errors.New("it has no partition key")
}

// chooseGID gives the port the best GID that it may have.
func (p *choice) chooseGID(index *uint8, h device.Host) error {
	for _, entry := range p.GIDs {
		if entry.Index > math.MaxUint8 || index != nil && entry.Index != int(*index) {
			continue
		}
		gid, err := p.subnetOf(entry, h)
		switch {
		case index != nil && err != nil:
			return fmt.Errorf("GID %d: %w", entry.Index, err)
		case err != nil:
		case index == nil && p.Ethernet && gid.Addr().IsLinkLocalUnicast():
			// Every link has that network, so it tells nothing of who is reached.
		case !p.gid.IsValid() || gid.Addr().Is4() && !p.gid.Addr().Is4():
			p.gidIndex, p.gid = uint8(entry.Index), gid
		}
	}
	switch {
	case p.gid.IsValid():
		return nil
	case index != nil:
		return fmt.Errorf("it has no GID %d", *index)
	case p.Ethernet:
		return errors.New("it has no RoCE v2 GID with an IP address beyond link-local")
	}
	return errors.New("it has no GID")
}

// gidPrefixBits is the length of an InfiniBand subnet's prefix.
const gidPrefixBits = 64

func (p *choice) subnetOf(entry device.GID, h device.Host) (netip.Prefix, error) {
	address := netip.AddrFrom16(entry.Address)
	if !p.Ethernet {
		return netip.PrefixFrom(address, gidPrefixBits), nil
	}
	if !entry.RoCEv2 {
		return netip.Prefix{}, errors.New("it is not RoCE v2")
	}
	for _, network := range h.Networks(entry.Interface) {
		if network.Addr() == address.Unmap() {
			return network, nil
		}
	}
	return netip.Prefix{}, fmt.Errorf("its interface does not have the address %v", address.Unmap())
}

// ackTimeout returns the code for the device's wait for an acknowledgement. By default the device
// gives up within half of the peer's timeout, but waits from 67 ms to 1.07 s each time: less would
// take congestion for death, and more would make a lost packet too dear.
func (t Transport) ackTimeout(peerTimeout time.Duration) uint8 {
	const unit, least, most = 4096 * time.Nanosecond, 14, 18
	if t.RetransmitTimeout > 0 {
		return uint8(min(max(bits.Len64(uint64((t.RetransmitTimeout-1)/unit)), 1), 31)) // 0 would mean for ever
	}
	each := peerTimeout / 2 / (1 + device.Retries)
	return uint8(min(max(bits.Len64(uint64(each/unit))-1, least), most))
}
