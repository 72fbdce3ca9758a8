package inet

import (
	"net/netip"
	"slices"
)

// A rail joins a module of this process to one of a peer. Each is in at most one.
type rail struct {
	local, remote int   // the modules' indexes
	ways          []way // to the peer's process, the rail's own first
}

// A way is an address to dial.
type way struct {
	from netip.Addr // zero leaves it to the routing table
	to   netip.AddrPort
}

func (w way) String() string { return w.to.String() }

// A port is an address of a module.
type port struct {
	address
	module int
}

// pair returns the rails between two processes, given their modules' cards. Both
// processes get the same rails, because it works in the order of the lower one.
func pair(local, remote []card, localIsLower bool) []rail {
	var room [2][4]port // enough for most hosts, as this runs for each peer
	ours, theirs := appendReachable(room[0][:0], local, remote), appendReachable(room[1][:0], remote, local)
	var pairs [][2]port
	if localIsLower {
		pairs = match(ours, theirs)
	} else {
		for _, p := range match(theirs, ours) {
			pairs = append(pairs, [2]port{p[1], p[0]})
		}
	}
	rails := make([]rail, len(pairs))
	for i, p := range pairs {
		own := way{to: p[1].AddrPort}
		if p[0].subnet() == p[1].subnet() {
			own.from = p[0].Addr()
		}
		rails[i] = rail{local: p[0].module, remote: p[1].module, ways: append(make([]way, 0, len(theirs)), own)}
		for _, other := range theirs {
			if other != p[1] {
				rails[i].ways = append(rails[i].ways, way{to: other.AddrPort})
			}
		}
	}
	return rails
}

// appendReachable appends the ports of a process that can lead to it from another. From
// a different place, loopback does not, nor does an address that both have.
func appendReachable(ports []port, process, from []card) []port {
	for module, c := range process {
		for _, a := range c.addresses {
			same := func(b address) bool { return b.Addr() == a.Addr() }
			has := func(other card) bool { return slices.ContainsFunc(other.addresses, same) }
			if c.place == from[0].place || !a.Addr().IsLoopback() && !slices.ContainsFunc(from, has) {
				ports = append(ports, port{a, module})
			}
		}
	}
	return ports
}

// match pairs ports by the first rule that gives any pair: loopback, a common
// subnet, and last one routed pair.
func match(lower, upper []port) [][2]port {
	neighbours := func(a, b port) bool { return a.subnet() == b.subnet() }
	if pairs := take(lower, upper, func(a, b port) bool { return a.Addr().IsLoopback() && neighbours(a, b) }); pairs != nil {
		return pairs
	}
	if pairs := take(lower, upper, neighbours); pairs != nil {
		return pairs
	}
	pairs := take(lower, upper, func(a, b port) bool { return a.Addr().Is4() == b.Addr().Is4() })
	return pairs[:min(len(pairs), 1)]
}

// take gives each lower module the first port that fits and whose module is free.
func take(lower, upper []port, fits func(a, b port) bool) [][2]port {
	var pairs [][2]port
	for _, a := range lower {
		for _, b := range upper {
			taken := func(p [2]port) bool { return p[0].module == a.module || p[1].module == b.module }
			if fits(a, b) && !slices.ContainsFunc(pairs, taken) {
				pairs = append(pairs, [2]port{a, b})
			}
		}
	}
	return pairs
}
