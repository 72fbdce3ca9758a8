package comm

import "github.com/mpigo/mpigo/internal/typemap"

// A BufferUse is a blocking call's claim on its buffer, under the parameter check.
type BufferUse struct {
	owner       *rank
	observation *observation
}

// UseBuffer enters a blocking call that reads one buffer and writes another, or says why it must not start.
func (c *Comm) UseBuffer(call string, read, written typemap.Buffer) (BufferUse, error) {
	if c.owner.instruments == nil {
		return BufferUse{}, nil
	}
	o, err := c.owner.observe(call, []typemap.Buffer{read}, []typemap.Buffer{written})
	return BufferUse{c.owner, o}, err
}

// End gives the buffers back to the user.
func (u BufferUse) End() { u.owner.release(u.observation) }
