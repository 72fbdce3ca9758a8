package collectives

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/datatype"
)

func TestDescriptionsThatDifferHaveDifferentSignatures(t *testing.T) {
	numbers := []int{0, 1, 2, 3, 255, 256, 257, 1 << 16, 1<<24 - 1}
	seen := make(map[pml.Signature]Description)
	for _, element := range []*datatype.Type{datatype.For[int64](), datatype.For[float64](), datatype.For[struct{}]()} {
		for _, count := range append(numbers, 1<<30, Digest(0, 1)) {
			for _, root := range numbers {
				for op := range 256 {
					d := Description{Reduce, element.Plain, count, root, uint8(op)}
					other, collides := seen[d.signature()]
					require.False(t, collides, "%+v and %+v", d, other)
					require.Equal(t, Reduce, Name(d.signature()))
					seen[d.signature()] = d
				}
			}
		}
	}
}
