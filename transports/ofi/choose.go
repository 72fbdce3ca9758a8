//go:build ofi && linux && cgo

package ofi

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// A domain is one answer of fi_getinfo.
type domain struct {
	index          int // among the answers
	provider, name string
	address        netip.Prefix // with the mask of its interface; invalid unless it is an IP address
	emulated       bool         // its RDMA device is one of software, such as Soft-RoCE
}

func (d domain) String() string { return d.provider + "/" + d.name }

// core is the provider without those that are layered on it.
func (d domain) core() string {
	core, _, _ := strings.Cut(d.provider, ";")
	return core
}

// hardwareProviders run on nothing but a network adapter of their own kind. psm3 is not among them, as it
// also runs on sockets. verbs is last, as its adapter may be there for storage, beside one of the others.
var hardwareProviders = []string{"efa", "cxi", "opx", "psm2", "gni", "usnic", "verbs"}

func (d domain) isHardware() bool { return slices.Contains(hardwareProviders, d.core()) && !d.emulated }

// isShm reports whether the provider is that for shared memory, which differs in three ways. It reaches
// no other machine. Its reads and writes check no key, so they could not be stopped and are not used.
// And an endpoint uses the memory of the others in its process, even if they have closed.
func (d domain) isShm() bool { return d.core() == "shm" }

func (d domain) network() string {
	if d.address.IsValid() {
		return fmt.Sprintf("%s's %v", d.provider, d.address.Masked())
	}
	return d.provider
}

// choose returns the domains to use, which have one provider, or why there is none.
func (t Transport) choose(all []domain, oneMachine bool) ([]domain, error) {
	all = slices.DeleteFunc(slices.Clone(all), func(d domain) bool {
		// Every link has that network, so it tells nothing of who is reached.
		return d.address.Addr().IsLinkLocalUnicast() || len(t.Domains) > 0 && !slices.Contains(t.Domains, d.name)
	})
	switch {
	case len(all) > 0:
	case len(t.Domains) > 0:
		return nil, errors.New(`no provider has a domain that the parameter "ofi_domains" names`)
	default:
		return nil, errors.New("no provider has an address beyond link-local")
	}
	first := slices.MinFunc(all, func(a, b domain) int { return t.preference(a) - t.preference(b) })
	if !first.isHardware() && !t.Software {
		return nil, fmt.Errorf(`no provider has hardware here; %s is used only when the parameter "transports" names ofi`, first.provider)
	}
	all = slices.DeleteFunc(all, func(d domain) bool { return d.provider != first.provider || d.emulated != first.emulated })

	// A provider on sockets listens only on loopback in a job on one machine, and in others only where it can be reached.
	wanted := func(d domain) bool { return d.address.Addr().IsLoopback() == oneMachine }
	if len(t.Domains) == 0 && slices.ContainsFunc(all, wanted) {
		all = slices.DeleteFunc(all, func(d domain) bool { return !wanted(d) })
	}

	// A domain is listed for each of its addresses, and an address for each variant of its domain.
	slices.SortStableFunc(all, func(a, b domain) int { return cmp.Or(strings.Compare(a.name, b.name), a.rank()-b.rank()) })
	var chosen []domain
	for _, d := range all {
		if !slices.ContainsFunc(chosen, d.overlaps) {
			chosen = append(chosen, d)
		}
	}
	return chosen, nil
}

// preference is least for the provider to take. Plain tcp, which libfabric 2 lists before
// tcp;ofi_rxm, would go on with the transfers of a link that is broken.
func (t Transport) preference(d domain) int {
	switch {
	case d.isHardware():
		return slices.Index(hardwareProviders, d.core())
	case d.provider == "tcp" && t.Provider != "tcp":
		return len(hardwareProviders) + 1
	}
	return len(hardwareProviders)
}

// rank prefers IPv4 to IPv6, and that to any other address.
func (d domain) rank() int { return cmp.Or(d.address.Addr().BitLen(), 256) }

func (d domain) overlaps(other domain) bool {
	return d.name == other.name || d.address.IsValid() && d.address == other.address
}
