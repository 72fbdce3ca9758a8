package mpi

import "slices"

// A Rail is one way from a rank to a peer.
type Rail struct {
	Transport string // such as "self"
	Weight    int    // its share of a large message, in percent
	Device    string // the interface or port, if the transport has several
	First     bool   // whether it also carries envelopes and small messages
}

// Route returns the rails that the wire-up chose for messages to peer, or nil
// if there is no such rank.
func (c *Comm) Route(peer int) []Rail {
	if peer < 0 || peer >= c.Size() {
		return nil
	}
	var rails []Rail
	route := c.comm.Route(peer)
	for _, rail := range route.All {
		rails = append(rails, Rail{rail.Module.Transport, rail.Weight, rail.Device, rail.Latency == route.First[0].Latency})
	}
	return rails
}

// A Subgroup is a set of a communicator's ranks that are close to each other.
type Subgroup struct {
	Name  string // of the component that selected it: "process", "basesmuma", "ibnet" or "p2p"
	ID    int    // the same on all members; disjoint subgroups may share one
	Ranks []int  // in rising order; the first leads
}

// Subgroups returns the subgroups that hold the caller, from the lowest level
// up. Only a subgroup's leader is in one of the next level.
//
// The components in the parameter sbgp divide each communicator in turn, and only the leaders of one
// level take part in the next:
//
//	process     the ranks of a process
//	basesmuma   the ranks of a host
//	ibnet       the ranks that share an RDMA subnet and a way to connect; also spelt ibnet:all
//	ibnet:node  the same within each host
//	p2p         all that remain; always last
//
// A rank with no RDMA port skips ibnet. Where subnets overlap, ibnet takes the largest group first. The
// processes exchange the descriptions of their ports once, at start-up.
func (c *Comm) Subgroups() []Subgroup {
	if !c.exists() {
		return nil
	}
	var groups []Subgroup
	for _, g := range c.comm.Subgroups().Of(c.comm.Rank) {
		groups = append(groups, Subgroup{g.Name, g.ID, slices.Clone(g.Ranks)})
	}
	return groups
}
