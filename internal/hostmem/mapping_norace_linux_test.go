//go:build !race

package hostmem

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestReleasedSegmentsDoNotCountAsData(t *testing.T) {
	alone(t, func() {
		leave(t, unix.RLIMIT_DATA, "VmData:", 256<<20)
		before := mappings("")
		churn(t, 500, 16<<20)
		require.Zero(t, mappings(label))
		require.Less(t, mappings(""), before+100)
		_, err := Private(32 << 20)
		require.NoError(t, err)

		a, b := pair(t, 1)
		a.Release()
		b.Release()
		a.Bytes()[0] = 1
		require.Zero(t, b.Bytes()[0])
	})
}

func TestShortageOfAddressesNamesReleasedSegments(t *testing.T) {
	alone(t, func() {
		leave(t, unix.RLIMIT_AS, "VmSize:", 1<<30)
		s, _ := create(t, 512<<20)
		s.Release()
		_, _, err := Create(512 << 20)
		require.ErrorContains(t, err, "of which freed windows keep 536870912 bytes")
	})
}

// The largest request that is granted must not end the process in Go's allocator. The race
// detector maps memory of its own beside the heap.
func TestPrivateUpToALimit(t *testing.T) {
	for usage, resource := range map[string]int{"VmSize:": unix.RLIMIT_AS, "VmData:": unix.RLIMIT_DATA} {
		t.Run(usage, func(t *testing.T) {
			alone(t, func() {
				leave(t, resource, usage, 500<<20)
				var kept [][]byte
				for size := 500 << 20; size > minStep; size -= minStep {
					if b, err := Private(size); err == nil {
						kept = append(kept, b)
					}
				}
				require.Greater(t, len(kept[0]), 200<<20)
			})
		})
	}
}
