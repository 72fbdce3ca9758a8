package datatype

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/memory"
)

func TestBlobsKeepSlicesThatLookLikeTheEscape(t *testing.T) {
	for _, sent := range [][]byte{nil, {}, {0}, escape[:7], escape, slices.Concat(escape, escape), slices.Concat(escape, []byte{1})} {
		blob, err := EncodeBlob(For[[]byte](), &sent)
		require.NoError(t, err)
		var got []byte
		require.NoError(t, DecodeBlob(For[[]byte](), blob, &got))
		require.Equal(t, sent, got)
		require.Equal(t, sent == nil, got == nil)
	}
}

func TestRawSlicesAreNotCopied(t *testing.T) {
	sent := make([]float64, 1000)
	blob, err := EncodeBlob(For[[]float64](), &sent)
	require.NoError(t, err)
	require.True(t, memory.Same(memory.Bytes(sent), blob))
	var got []float64
	require.NoError(t, DecodeBlob(For[[]float64](), blob, &got))
	require.True(t, memory.Same(blob, memory.Bytes(got)))
}

func TestPartOfAnElementIsRefused(t *testing.T) {
	require.ErrorIs(t, DecodeBlob(For[[]float64](), make([]byte, 12), new([]float64)), fault.ErrType)
	require.ErrorIs(t, DecodeBlob(For[float64](), make([]byte, 4), new(float64)), fault.ErrType)
}
