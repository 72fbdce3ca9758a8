package inet

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"

	"github.com/mpigo/mpigo/internal/sockets"
	"github.com/mpigo/mpigo/transports"
	"github.com/mpigo/mpigo/transports/internal/subnet"
)

// A device is a network interface.
type device struct {
	name     string
	loopback bool
	prefixes []netip.Prefix // its addresses, each with its mask
}

func (d device) String() string { return fmt.Sprint(d.name, " ", d.prefixes) }

// systemDevices returns the interfaces that have a carrier. It leaves out
// link-local addresses, whose one subnet says nothing about who shares a link.
func systemDevices() ([]device, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var devices []device
	for _, i := range interfaces {
		if i.Flags&net.FlagUp == 0 || !hasCarrier(i) {
			continue
		}
		addrs, err := i.Addrs()
		if err != nil {
			return nil, err
		}
		d := device{name: i.Name, loopback: i.Flags&net.FlagLoopback != 0}
		for _, p := range subnet.Prefixes(addrs) {
			if d.loopback && p.Addr().IsLoopback() || !d.loopback && p.Addr().IsGlobalUnicast() {
				d.prefixes = append(d.prefixes, p)
			}
		}
		// IPv4 goes first on every system.
		slices.SortStableFunc(d.prefixes, func(a, b netip.Prefix) int { return a.Addr().BitLen() - b.Addr().BitLen() })
		devices = append(devices, d)
	}
	return devices, nil
}

// choose returns the devices and addresses to listen on. A job on one machine
// keeps loopback despite Exclude, which is often set for a whole cluster.
func (t Transport) choose(all []device, oneMachine bool) ([]device, error) {
	include, includeErr := subnet.ParseFilter(t.Include)
	exclude, excludeErr := subnet.ParseFilter(t.Exclude)
	if err := errors.Join(includeErr, excludeErr); err != nil {
		return nil, err
	}
	var chosen []device
	for _, d := range all {
		var kept []netip.Prefix
		for _, p := range d.prefixes {
			_, excluded := exclude.Match(d.name, p)
			p, wanted := include.Match(d.name, p)
			if len(t.Include) == 0 {
				wanted, excluded = d.loopback || !oneMachine, excluded && !oneMachine
			}
			if wanted && !excluded {
				kept = append(kept, p)
			}
		}
		d.prefixes = kept
		if kept != nil {
			chosen = append(chosen, d)
		}
	}
	if chosen == nil {
		return nil, fmt.Errorf("including %q and excluding %q leaves none of the addresses of %v", t.Include, t.Exclude, all)
	}
	return chosen, nil
}

// info estimates the latency, only so that small messages take the fastest link.
func (d device) info() transports.Info {
	info := transports.Info{Device: d.name, Exclusivity: transports.ExclusivityTCP, Latency: 100, EagerLimit: maxFrame}
	if d.loopback {
		info.Latency = 10
		return info
	}
	info.Bandwidth = linkSpeed(d.name)
	if info.Bandwidth > 0 {
		info.Latency = 25 + 50_000/info.Bandwidth
	}
	return info
}

// A place is equal for processes that share a loopback interface.
type place [16]byte

// locate returns this process's place. Where the system does not name its network
// stack, the host's name and addresses stand for it.
func locate(all []device) place {
	name, err := sockets.Stack()
	if err != nil {
		host, _ := os.Hostname() // the addresses will do without it
		name = fmt.Sprint(host, all)
	}
	sum := sha256.Sum256([]byte(name))
	return place(sum[:])
}
