package ibnet

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/fabric"
)

var sample = Card{7, []fabric.Port{
	{Number: 1, LID: 9, Subnet: 0xfe80 << 48, MTU: 4096, Offload: true, Methods: []fabric.Method{{ID: 1, Priority: 2, Blob: []byte("blob")}}},
	{Number: 2, Methods: []fabric.Method{{ID: 3, Blob: []byte("x")}}},
}}

func TestEveryLengthOfACardIsChecked(t *testing.T) {
	packed, err := sample.Pack()
	require.NoError(t, err)
	for n := range packed {
		_, err := Unpack(packed[:n])
		require.ErrorContains(t, err, "lists more than", n)
	}
	_, err = Unpack(append(packed, 0, 1))
	require.ErrorContains(t, err, "goes on")

	for want, ports := range map[string][]fabric.Port{
		"255 ports":   make([]fabric.Port, 256),
		"255 methods": {{Methods: make([]fabric.Method, 256)}},
		"255 bytes":   {{Methods: []fabric.Method{{Blob: make([]byte, math.MaxUint8+1)}}}},
	} {
		_, err := Card{Ports: ports}.Pack()
		require.ErrorContains(t, err, want)
	}
}

func FuzzUnpack(f *testing.F) {
	for _, card := range []Card{{}, sample} {
		packed, err := card.Pack()
		require.NoError(f, err)
		f.Add(packed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		card, err := Unpack(data)
		if err != nil {
			return
		}
		packed, err := card.Pack()
		require.NoError(t, err)
		require.LessOrEqual(t, len(packed), len(data))
		again, err := Unpack(packed)
		require.NoError(t, err)
		require.Equal(t, card, again)
		require.LessOrEqual(t, len(Select([]Card{card})), 1)
	})
}
