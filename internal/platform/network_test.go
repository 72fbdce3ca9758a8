package platform

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestIncastSharesTheReceiversLink(t *testing.T) {
	n := NewNetwork[int](Platform{Bandwidth: 1e9}, 9)
	for source := range 8 {
		require.True(t, n.Start(0, source, 8, 10e6, source))
	}
	at, _ := n.Next()
	require.Equal(t, 80*time.Millisecond, at)
	for source := range 8 {
		owner, ok := n.Pop(at)
		require.True(t, ok)
		require.Equal(t, source, owner)
	}
}
