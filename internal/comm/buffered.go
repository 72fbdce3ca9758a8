package comm

import "github.com/mpigo/mpigo/actors/pml"

// sendBuffered leaves a copy of s with the process, which sends it once it has matched.
func (c *Comm) sendBuffered(s *Send) error {
	var e pml.Envelope
	e.Set(c.ID, s.Signature, c.Rank, s.Tag)
	err := c.owner.SendBuffered(&e, s.Bytes, s.Count, c.Members.World(s.Dest))
	if err != nil {
		c.owner.yieldToSimulation()
	}
	return err
}
