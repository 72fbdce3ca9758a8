package collectives

import "github.com/mpigo/mpigo/internal/kernels"

// An Operator combines elements of Size bytes.
type Operator struct {
	Apply   kernels.Func
	Size    int
	Freedom Freedom
}

// A Freedom says what an algorithm may do with the order of operands.
type Freedom traits

// The degrees of freedom.
const (
	Ordered     Freedom = 0                                      // nothing
	Commutative         = Freedom(commutes)                      // change it only if forced, because the last bits depend on it
	Unordered           = Freedom(commutes | anyOrder | compact) // anything
)
