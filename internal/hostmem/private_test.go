package hostmem

import (
	"math"
	"strconv"
	"testing"
	"testing/synctest"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func TestPrivateIsZeroAndAligned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, size := range []int{1, 8, 63, 100, 4097, 3<<20 + 1} {
			b, err := Private(size)
			require.NoError(t, err)
			require.Equal(t, make([]byte, size), b)
			require.Equal(t, size, cap(b))
			require.Zero(t, uintptr(unsafe.Pointer(&b[0]))%cacheLine)
		}
		b, err := Private(0)
		require.NoError(t, err)
		require.Empty(t, b)
	})
}

// absurd holds sizes that no host has.
var absurd = []int{math.MaxInt, math.MaxInt - cacheLine, int(addressSpace.available) + 1}

func TestPrivateRefusesAbsurdSizes(t *testing.T) {
	for _, size := range absurd {
		_, err := Private(size)
		require.ErrorContains(t, err, "not enough memory: "+strconv.Itoa(size)+" bytes")
	}
	_, err := Private(-1)
	require.ErrorContains(t, err, "cannot have -1 bytes")
}

func TestShortageNamesBothSidesAndTheLimit(t *testing.T) {
	require.EqualError(t, &shortage{3 << 30, limit{1000, "the limit"}},
		"not enough memory: 3221225472 bytes (3.0 GiB) are asked for, and the limit leaves 1000 bytes")
}

func BenchmarkPrivate(b *testing.B) {
	for _, size := range []int{64, 1 << 20} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			for b.Loop() {
				_, err := Private(size)
				require.NoError(b, err)
			}
		})
	}
}
