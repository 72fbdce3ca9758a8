package modex

import (
	"fmt"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fabric"
)

// A Directory is the checked cards of a whole job.
type Directory struct {
	Cards  []*Card // by process
	Owners []int32 // the process of each rank
	Hosts  []int   // the host of each process, as the index of its first process
	// Ports holds those of each process, from before the first subgroup is selected.
	Ports [][]fabric.Port
}

// NewDirectory checks the cards of all processes against own, and that each of
// size ranks is on exactly one.
func NewDirectory(own *Card, size int, published [][]byte) (*Directory, error) {
	d := &Directory{Owners: make([]int32, size), Ports: make([][]fabric.Port, len(published))}
	for rank := range d.Owners {
		d.Owners[rank] = -1
	}
	hosts := make(map[string]int)
	for index, data := range published {
		peer, err := unmarshalCard(data)
		if err != nil {
			return nil, fmt.Errorf("process %d cannot join: %w", index, err)
		}
		if err = own.admits(peer, index); err == nil {
			err = d.claim(peer)
		}
		if err != nil {
			return nil, fmt.Errorf("process %d on %s cannot join: %w", index, peer.Host, err)
		}
		if _, seen := hosts[peer.Host]; !seen {
			hosts[peer.Host] = index
		}
		d.Cards, d.Hosts = append(d.Cards, peer), append(d.Hosts, hosts[peer.Host])
	}
	for rank, owner := range d.Owners {
		if owner < 0 {
			return nil, fmt.Errorf("no process runs rank %d of %d", rank, size)
		}
	}
	return d, nil
}

func (d *Directory) claim(c *Card) error {
	if !c.Ranks.Within(len(d.Owners)) {
		return fmt.Errorf("its ranks are not among the job's %d", len(d.Owners))
	}
	for rank := range c.Ranks.All() {
		if d.Owners[rank] >= 0 {
			return fmt.Errorf("it claims rank %d, as process %d does", rank, d.Owners[rank])
		}
		d.Owners[rank] = int32(c.Process)
	}
	return nil
}

// Oversubscribed reports whether some process has more ranks than cores.
func (d *Directory) Oversubscribed() bool {
	for _, c := range d.Cards {
		if c.Oversubscribed {
			return true
		}
	}
	return false
}

// Peers returns the processes as add_procs takes them.
func (d *Directory) Peers() []pml.Peer {
	peers := make([]pml.Peer, len(d.Cards))
	for i, c := range d.Cards {
		peers[i] = pml.Peer{Index: i, Rank: c.Ranks[0].First, Host: c.Host, Cards: c.Transports, Lacks: c.Lacks}
	}
	return peers
}

// Name says which ranks a process has, and where.
func (d *Directory) Name(process int) string {
	c := d.Cards[process]
	noun := "ranks"
	if c.Ranks.Len() == 1 {
		noun = "rank"
	}
	return fmt.Sprintf("%s %s on %s", noun, c.Ranks, c.Host)
}
