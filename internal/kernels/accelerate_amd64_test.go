//go:build !purego

package kernels

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"
	"pgregory.net/rapid"
)

// edges holds, by lane width, the bit patterns that are special as floats or
// as integers. Each is also used with its top bit flipped.
var edges = map[int][]uint64{
	4: {
		0, 1, 0x007FFFFF, 0x00800000, // zero, subnormals, least normal
		0x3F800000, 0x7F7FFFFF, 0x7F800000, // one, greatest finite, infinity
		0x7F800001, 0x7FA00456, // signalling NaNs
		0x7FC00000, 0x7FC00123, 0x7FFFFFFF, // quiet NaNs
	},
	8: {
		0, 1, 0x000FFFFFFFFFFFFF, 0x0010000000000000,
		0x3FF0000000000000, 0x7FEFFFFFFFFFFFFF, 0x7FF0000000000000,
		0x7FF0000000000001, 0x7FF4000000000456,
		0x7FF8000000000000, 0x7FF8000000000123, 0x7FFFFFFFFFFFFFFF,
		0x80000000, 0xFFFFFFFF, 0x100000000, // carries between 32-bit halves
	},
}

// forms is one kernel in both forms. A lane is an element, or half of a complex one.
type forms struct {
	assembly, portable Func
	lane, size         int
}

func (f forms) edges() []uint64 {
	all := slices.Clone(edges[f.lane])
	for _, e := range edges[f.lane] {
		all = append(all, e^1<<(8*f.lane-1))
	}
	return all
}

func (f forms) pack(lanes []uint64) []byte {
	var p []byte
	for _, v := range lanes {
		p = binary.LittleEndian.AppendUint64(p, v)[:len(p)+f.lane]
	}
	return p
}

func eachAssembly(t *testing.T, test func(*testing.T, forms)) {
	if !cpu.X86.HasAVX2 {
		if os.Getenv("CI") == "true" {
			t.Fatal("CI must run on a CPU with AVX2, or the assembly goes untested")
		}
		t.Skip("this CPU has no AVX2, so the assembly cannot be compared")
	}
	for _, l := range avx2Loops {
		for _, kind := range l.kinds {
			f := forms{For(l.op, kind), portable()[kind][l.op], 8, 8}
			switch kind {
			case reflect.Int32, reflect.Uint32, reflect.Float32:
				f.lane, f.size = 4, 4
			case reflect.Complex64:
				f.lane = 4
			case reflect.Complex128:
				f.size = 16
			}
			t.Run(fmt.Sprintf("%v/%v", l.op, kind), func(t *testing.T) {
				require.NotEqual(t, reflect.ValueOf(f.portable).Pointer(), reflect.ValueOf(f.assembly).Pointer(),
					"For returned the portable form")
				test(t, f)
			})
		}
	}
}

const guardBytes = 4 * vectorBytes

// guarded copies p between guard bytes, offset bytes further in than usual.
func guarded(p []byte, offset int) (whole, inner []byte) {
	start := guardBytes + offset
	whole = bytes.Repeat([]byte{0xA5}, start+len(p)+guardBytes)
	inner = whole[start : start+len(p)]
	copy(inner, p)
	return whole, inner
}

func TestAssemblyEqualsPortable(t *testing.T) {
	eachAssembly(t, func(t *testing.T, f forms) {
		// rapid favours small integers, so the multiplication spreads them over all bits.
		spread := rapid.Map(rapid.Uint64(), func(v uint64) uint64 { return v * 0x9E3779B97F4A7C15 })
		lane := rapid.OneOf(rapid.SampledFrom(f.edges()), rapid.Uint64(), spread)

		rapid.Check(t, func(t *rapid.T) {
			n := rapid.IntRange(0, 12*vectorBytes/f.size).Draw(t, "elements") * f.size
			lanes := rapid.SliceOfN(lane, n/f.lane, n/f.lane)
			contents := [3][]byte{make([]byte, n), f.pack(lanes.Draw(t, "x")), f.pack(lanes.Draw(t, "y"))}
			offsets := rapid.SliceOfN(rapid.IntRange(0, vectorBytes-1), 3, 3).Draw(t, "offsets")
			use := rapid.SampledFrom([][3]int{{0, 1, 2}, {1, 1, 2}, {2, 1, 2}, {0, 1, 1}, {1, 1, 1}}).
				Draw(t, "buffers for dst, a, b")

			var got, want, inner [3][]byte
			for i := range contents {
				got[i], inner[i] = guarded(contents[i], offsets[i])
			}
			f.assembly(inner[use[0]], inner[use[1]], inner[use[2]])

			result := make([]byte, n)
			f.portable(result, contents[use[1]], contents[use[2]])
			contents[use[0]] = result
			for i := range contents {
				want[i], _ = guarded(contents[i], offsets[i])
			}
			require.Equal(t, want, got)
		})
	})
}

func requireSameResult(t *testing.T, f forms, a, b []byte) {
	t.Helper()
	got, want := make([]byte, len(a)), make([]byte, len(a))
	f.assembly(got, a, b)
	f.portable(want, a, b)
	for i := 0; i < len(a); i += f.lane {
		if j := i + f.lane; !bytes.Equal(want[i:j], got[i:j]) {
			t.Fatalf("byte %d: a %x, b %x: assembly %x, portable %x", i, a[i:j], b[i:j], got[i:j], want[i:j])
		}
	}
}

func TestEveryPairOfEdges(t *testing.T) {
	eachAssembly(t, func(t *testing.T, f forms) {
		var a, b []uint64
		for _, x := range f.edges() {
			for _, y := range f.edges() {
				a, b = append(a, x), append(b, y)
			}
		}
		require.Zero(t, len(a)*f.lane%vectorBytes, "the last pairs would miss the assembly")
		requireSameResult(t, f, f.pack(a), f.pack(b))
	})
}

func TestInputsLongerThanAPiece(t *testing.T) {
	const n = 2*pieceBytes + 5*vectorBytes + 16
	random := make([]byte, 2*n)
	_, err := rand.NewChaCha8([32]byte{}).Read(random)
	require.NoError(t, err)
	eachAssembly(t, func(t *testing.T, f forms) { requireSameResult(t, f, random[:n], random[n:]) })
}

func TestPiecesAreBounded(t *testing.T) {
	var pieces, tails []int
	f := vectorize(
		func(_, _, _ *byte, n int) { pieces = append(pieces, n) },
		func(dst, _, _ []byte) { tails = append(tails, len(dst)) })
	buf := make([]byte, 512<<10+72)
	f(buf, buf, buf)
	require.Equal(t, []int{256 << 10, 256 << 10, 64}, pieces)
	require.Equal(t, []int{8}, tails)
}
