package collectives

import (
	"reflect"
	"testing"

	"github.com/mpigo/mpigo/internal/kernels"
)

// BenchmarkFixedCost measures this package's share of the shortest collectives: 8
// bytes on 2 ranks, over a Messenger that does nothing.
func BenchmarkFixedCost(b *testing.B) {
	comm := NewTopology(0, 2, true, nil, new(Settings))
	var c Call
	c.Init(idle{})
	allreduce := &Arguments{
		Pattern: Allreduce, Send: make([]byte, 8), Recv: make([]byte, 8),
		Op: Operator{kernels.For(kernels.Sum, reflect.Float64), 8, Commutative},
	}
	for _, a := range []*Arguments{{Pattern: Barrier}, allreduce} {
		b.Run(a.Pattern.String(), func(b *testing.B) {
			for range b.N {
				c.Reset(&comm)
				c.Enter()
				c.Run(a)
			}
		})
		b.Run((a.Pattern | Nonblocking).String(), func(b *testing.B) {
			for range b.N {
				c.Reset(&comm)
				c.Start(a)
				c.Finish()
			}
		})
	}
}
