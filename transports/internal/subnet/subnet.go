// Package subnet finds the subnets of a machine's addresses, by which transports pair them.
package subnet

import (
	"net"
	"net/netip"
)

// Prefixes returns each address with the length of its mask.
func Prefixes(addresses []net.Addr) (prefixes []netip.Prefix) {
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

// Local returns those of all the machine's interfaces, or none if they cannot be listed.
func Local() []netip.Prefix {
	addresses, _ := net.InterfaceAddrs()
	return Prefixes(addresses)
}

// Of returns ip with the mask that it has among prefixes, or as a network of its own. It is invalid if ip is.
func Of(ip netip.Addr, prefixes []netip.Prefix) netip.Prefix {
	for _, prefix := range prefixes {
		if prefix.Addr() == ip {
			return prefix
		}
	}
	return netip.PrefixFrom(ip, ip.BitLen())
}
