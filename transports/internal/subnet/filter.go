package subnet

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// A Filter covers the addresses of some devices, and those in some CIDR blocks.
type Filter struct {
	names  []string
	blocks []netip.Prefix
}

// ParseFilter takes names and blocks in any order.
func ParseFilter(entries []string) (Filter, error) {
	var f Filter
	for _, entry := range entries {
		if !strings.Contains(entry, "/") {
			f.names = append(f.names, entry)
		} else if block, err := netip.ParsePrefix(entry); err == nil {
			f.blocks = append(f.blocks, block)
		} else {
			return Filter{}, fmt.Errorf("%q is not a CIDR block, such as 10.0.0.0/8", entry)
		}
	}
	return f, nil
}

// IsEmpty reports whether f has no entry.
func (f Filter) IsEmpty() bool { return f.names == nil && f.blocks == nil }

// MayMatch reports whether f covers any address that the named device could have.
func (f Filter) MayMatch(device string) bool {
	return f.blocks != nil || slices.Contains(f.names, device)
}

// Match reports whether f covers an address of the named device, which it returns with the mask
// of the first block that holds it.
func (f Filter) Match(device string, address netip.Prefix) (netip.Prefix, bool) {
	for _, block := range f.blocks {
		if block.Contains(address.Addr()) {
			return netip.PrefixFrom(address.Addr(), block.Bits()), true
		}
	}
	return address, slices.Contains(f.names, device)
}
