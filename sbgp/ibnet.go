package sbgp

import (
	"slices"

	"github.com/mpigo/mpigo/internal/ibnet"
)

// ibnetAll groups the ranks that share an RDMA subnet, and ibnetNode those of them
// that share a host too. Both skip a rank that has no port.
var (
	ibnetAll  = Component{Name: "ibnet", Key: "all", divide: bySubnet}
	ibnetNode = Component{Name: "ibnet", Key: "node", divide: func(ranks []int, place func(int) Place) (groups []*Subgroup) {
		for _, host := range basesmuma.divide(ranks, place) {
			groups = append(groups, bySubnet(host.Ranks, place)...)
		}
		return groups
	}}
)

func bySubnet(ranks []int, place func(int) Place) (groups []*Subgroup) {
	var cards []ibnet.Card
	for _, rank := range ranks {
		if ports := place(rank).Ports; len(ports) > 0 {
			cards = append(cards, ibnet.Card{Rank: rank, Ports: ports})
		}
	}
	for _, s := range ibnet.Select(cards) {
		groups = append(groups, &Subgroup{Ranks: s.Ranks, Rails: s.Rails})
	}
	return groups
}

// NeedsPorts reports whether some component of order looks at Place.Ports.
func NeedsPorts(order []Component) bool {
	return slices.ContainsFunc(order, func(c Component) bool { return c.Name == ibnetAll.Name })
}
