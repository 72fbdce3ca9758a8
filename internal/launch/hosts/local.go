package hosts

import (
	"net"
	"net/netip"
	"slices"
	"strings"
)

// Localize merges the hosts that are this machine into one with its name, and
// returns that one's index, or -1. It knows the machine by that name, whole or
// up to its first dot, by its addresses, as localhost, and as alias. Names are
// not resolved, so any other is reached as another host would be. So is one with a user.
func Localize(all []Host, name, alias string) (merged []Host, local int) {
	short, _, _ := strings.Cut(name, ".")
	names := []string{name, short, alias, "localhost"}
	local = -1
	for _, h := range all {
		named := slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, h.Name) })
		switch {
		case h.User != "" || !named && !isOwnAddress(h.Name):
			merged = append(merged, h)
		case local < 0:
			h.Name, local = name, len(merged)
			merged = append(merged, h)
		default:
			_ = merged[local].absorb(h) // neither has a user
		}
	}
	return merged, local
}

func isOwnAddress(text string) bool {
	address, err := netip.ParseAddr(text)
	if err != nil || address.IsLoopback() {
		return err == nil
	}
	own, _ := net.InterfaceAddrs() // without them, the host is reached as any other
	return slices.ContainsFunc(own, func(a net.Addr) bool { return strings.HasPrefix(a.String(), address.String()+"/") })
}
