//go:build race

package hostmem

import (
	"runtime"
	"sync"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"
)

func TestRaceDetectorWatchesASegment(t *testing.T) {
	if !isChild() {
		out, err := child(t).CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(out), "DATA RACE")
		return
	}
	s, _ := pair(t, 1<<20)
	var writers sync.WaitGroup
	for range 2 {
		writers.Go(func() { s.Bytes()[1<<19] = 1 })
	}
	writers.Wait()
}

func TestHeapObjectLivesAsLongAsItsSharedPages(t *testing.T) {
	object := func(end func(*Segment)) weak.Pointer[byte] {
		s, _, err := Create(1 << 20)
		require.NoError(t, err)
		end(s)
		return weak.Make(&s.Bytes()[0])
	}
	dropped, released := object((*Segment).Detach), object((*Segment).Release)
	runtime.GC()
	require.NotNil(t, dropped.Value())
	require.Nil(t, released.Value())
}
