package memory

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRegionsCoverTheirMemory(t *testing.T) {
	words := make([]uint64, 100)
	whole, last := RegionOfSlice(words), RegionOf(&words[99])
	assert.Equal(t, Region{Address(Bytes(words)), Address(Bytes(words)) + 800}, whole)
	assert.Equal(t, Region{whole.end - 8, whole.end}, last)
}

func TestPrefetchTakesAnyAddress(t *testing.T) {
	assert.NotPanics(t, func() {
		Prefetch()
		Prefetch(Region{}, Region{1, 4096}, Stack(1<<16, 1<<16), RegionOfChannel(make(chan int)))
	})
}
