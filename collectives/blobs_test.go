package collectives

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSplitBlobsChecksEveryLength(t *testing.T) {
	blobs := [][]byte{{1, 2, 3}, {}, make([]byte, word)}
	joined := joinBlobs(blobs)
	got, ok := splitBlobs(joined, len(blobs))
	require.True(t, ok)
	require.Equal(t, blobs, got)

	wrong := [][]byte{slices.Concat(joined, make([]byte, word))}
	for n := range joined {
		wrong = append(wrong, joined[:n])
	}
	for _, length := range []uint64{uint64(len(joined)), math.MaxInt64, math.MaxUint64} {
		wrong = append(wrong, append(binary.LittleEndian.AppendUint64(nil, length), joined[word:]...))
	}
	for _, message := range wrong {
		_, ok := splitBlobs(message, len(blobs))
		require.False(t, ok, "%x", message)
	}
}
