package daemons

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
)

// maxAddresses keeps a contact within the 1,024 bytes that Slurm passes on as one line.
const maxAddresses = 16

type address struct {
	device string
	ip     netip.Addr
}

func (a address) String() string { return fmt.Sprint(a.device, " ", a.ip) }

// ownAddresses returns those of the interfaces that are up, but for link-local ones.
func ownAddresses() (all []address, err error) {
	devices, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	for _, device := range devices {
		if device.Flags&net.FlagUp == 0 {
			continue
		}
		assigned, err := device.Addrs()
		if err != nil {
			return nil, err
		}
		for _, a := range assigned {
			if p, err := netip.ParsePrefix(a.String()); err == nil && (p.Addr().IsGlobalUnicast() || p.Addr().IsLoopback()) {
				all = append(all, address{device.Name, p.Addr()})
			}
		}
	}
	return all, nil
}

func (a address) in(entries []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		block, err := netip.ParsePrefix(entry)
		return entry == a.device || err == nil && block.Contains(a.ip)
	})
}

// choose returns the addresses to listen on. Loopback is the last resort.
func (p *Plan) choose(all []address) []netip.Addr {
	var outer, loopback []netip.Addr
	for _, a := range all {
		switch {
		case a.in(p.Exclude) || len(p.Include) > 0 && !a.in(p.Include):
		case a.ip.IsLoopback():
			loopback = append(loopback, a.ip)
		default:
			outer = append(outer, a.ip)
		}
	}
	if outer == nil {
		outer = loopback
	}
	return outer[:min(len(outer), maxAddresses)]
}

// foreign drops the targets that are our own too, as that of docker0 often is.
// If all are, they are on this machine.
func foreign(targets []netip.AddrPort, own []address) []netip.AddrPort {
	others := slices.DeleteFunc(slices.Clone(targets), func(target netip.AddrPort) bool {
		return slices.ContainsFunc(own, func(a address) bool { return a.ip == target.Addr() })
	})
	if len(others) == 0 {
		return targets
	}
	return others
}
