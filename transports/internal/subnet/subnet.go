package rdma

import (
	"net"
	"net/netip"
)

// Networks returns the addresses that list gives, each with the length of its mask, or none if it fails.
func Networks(list func() ([]net.Addr, error)) (networks []netip.Prefix) {
	addresses, _ := list()
	for _, address := range addresses {
		if network, err := netip.ParsePrefix(address.String()); err == nil {
			networks = append(networks, network)
		}
	}
	return networks
}

// Subnet returns ip with the mask that it has among networks, or as a network of its own. It is invalid if ip is.
func Subnet(ip netip.Addr, networks []netip.Prefix) netip.Prefix {
	for _, network := range networks {
		if network.Addr() == ip {
			return network
		}
	}
	return netip.PrefixFrom(ip, ip.BitLen())
}
