package hostmem

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func pair(t testing.TB, size int) (creator, other *Segment) {
	t.Helper()
	creator, ticket, err := Create(size)
	require.NoError(t, err)
	t.Cleanup(creator.Release)
	other, err = Attach(t.Context(), ticket)
	require.NoError(t, err)
	t.Cleanup(other.Release)
	require.NoError(t, creator.Commit(0, size/2))
	require.NoError(t, other.Commit(size/2, size))
	creator.Detach()
	other.Detach()
	return creator, other
}

func TestSegmentIsShared(t *testing.T) {
	for _, size := range []int{1, 4096, 4097, 5<<20 + 3} {
		a, b := pair(t, size)
		require.Equal(t, make([]byte, size), b.Bytes())
		require.Equal(t, size, cap(b.Bytes()))
		a.Bytes()[size-1] = 7
		require.EqualValues(t, 7, b.Bytes()[size-1])
		p, err := Private(size)
		require.NoError(t, err)
		require.Len(t, p, size)
	}
}
