package twophase

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/typemap"
)

// A network connects processes whose sends wait for their receives.
type network struct {
	links [][]chan typemap.Buffer // by source and destination

	mu                  sync.Mutex
	messages, mostBytes int // in all, and of one exchange
}

type peers struct {
	*network
	process int
}

func (peers) Use(f func()) error {
	f()
	return nil
}

func (p peers) Exchange(out, in []Message) error {
	var links sync.WaitGroup
	bytes := 0
	for peer := range p.links {
		links.Go(func() {
			for _, m := range out {
				if m.Process == peer {
					p.links[p.process][peer] <- typemap.Contiguous(m.Data.Whole().Packed(nil))
				}
			}
		})
		links.Go(func() {
			for _, m := range in {
				if m.Process == peer {
					data := <-p.links[peer][p.process]
					typemap.Copy(m.Data, data, 0, max(m.Data.Size(), data.Size()))
				}
			}
		})
	}
	links.Wait()
	for _, m := range slices.Concat(out, in) {
		bytes += m.Data.Size()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.messages, p.mostBytes = p.messages+len(out), max(p.mostBytes, bytes)
	return nil
}

// A file holds bytes by their offset, and records the lengths of its reads and writes.
type file struct {
	mu       sync.Mutex
	bytes    map[int64]byte
	accesses []int
	reserved int64
	err      error
}

func (f *file) access(data []byte, offset int64, each func(*byte, int64)) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.accesses = append(f.accesses, len(data))
	for i := range data {
		each(&data[i], offset+int64(i))
	}
	return len(data), f.err
}

func (f *file) WriteAt(data []byte, offset int64) (int, error) {
	return f.access(data, offset, func(b *byte, at int64) { f.bytes[at] = *b })
}

func (f *file) ReadAt(data []byte, offset int64) (int, error) {
	return f.access(data, offset, func(b *byte, at int64) { *b = f.bytes[at] })
}

func (f *file) Reserve(_, length int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reserved += length
}

const processes, chunk = 4, 256

// A job has an array of bytes, in blocks that are filled with their numbers plus 1. Processes 0 and 2 aggregate.
type job struct {
	network
	file
	dims   []int
	blocks []Block
}

func newJob(dims []int, count int, boxOf func(i int) Box) *job {
	j := &job{file: file{bytes: make(map[int64]byte)}, dims: dims}
	for range processes {
		var links []chan typemap.Buffer
		for range processes {
			links = append(links, make(chan typemap.Buffer))
		}
		j.links = append(j.links, links)
	}
	for i := range count {
		box := boxOf(i)
		j.blocks = append(j.blocks, Block{box, i, i * processes / count, typemap.Contiguous(slices.Repeat([]byte{byte(i + 1)}, box.Len()))})
	}
	return j
}

func (j *job) run(call func(*Transfer) error) error {
	var all sync.WaitGroup
	errs := make([]error, processes)
	j.accesses = nil
	for process := range errs {
		all.Go(func() {
			errs[process] = call(&Transfer{
				Dims: j.dims, ElementSize: 1, ChunkSize: chunk, Blocks: j.blocks,
				Aggregators: []int{0, 2}, Process: process, Peers: peers{&j.network, process},
			})
		})
	}
	all.Wait()
	return errors.Join(errs...)
}

func (j *job) write() error { return j.run(func(t *Transfer) error { return t.Write(&j.file) }) }
func (j *job) read() error  { return j.run(func(t *Transfer) error { return t.Read(&j.file) }) }

func columns() *job {
	return newJob([]int{400, 64}, 64, func(i int) Box { return Box{[]int{0, i}, []int{400, 1}} })
}

func TestSmallRunsBecomeWholeChunks(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 2} { // only with two has the writer a goroutine
		runtime.GOMAXPROCS(threads)
		testWholeChunks(t)
	}
}

func testWholeChunks(t *testing.T) {
	j := columns()
	whole := slices.Repeat([]int{chunk}, 400*64/chunk)
	require.NoError(t, j.write())
	require.Equal(t, whole, j.accesses)
	require.EqualValues(t, 400*64, j.reserved)
	require.Equal(t, (processes-1)*len(whole), j.messages)
	for offset, b := range j.bytes {
		require.EqualValues(t, offset%64+1, b)
	}
	require.NoError(t, j.read())
	require.Equal(t, whole, j.accesses)
}

func TestBlocksThatDoNotInterleaveNeedNoMessage(t *testing.T) {
	j := newJob([]int{400, 64}, 8, func(i int) Box { return Box{[]int{50 * i, 0}, []int{50, 64}} })
	require.NoError(t, errors.Join(j.write(), j.read()))
	require.Len(t, j.bytes, 400*64)
	require.Zero(t, j.messages)
}

func TestBuffersAreBoundedWhenEveryBlockReadsEverything(t *testing.T) {
	j := newJob([]int{2, chunk}, 200, func(int) Box { return Box{[]int{0, 0}, []int{2, chunk}} })
	j.bytes[chunk] = 7
	require.NoError(t, j.read())
	require.Equal(t, []int{chunk, chunk}, j.accesses)
	require.LessOrEqual(t, j.mostBytes, maxMessages*chunk)
	for _, b := range j.blocks {
		require.Equal(t, append(append(make([]byte, chunk), 7), make([]byte, chunk-1)...), b.Data.Bytes)
	}
}

func TestChunksWithoutAPieceCostNothing(t *testing.T) {
	const far = 1 << 55
	j := newJob([]int{2, far}, 4, func(i int) Box { return Box{[]int{0, i * (far / 4)}, []int{2, 1}} })
	require.NoError(t, j.write())
	require.Len(t, j.bytes, 8)
	require.EqualValues(t, 3, j.bytes[far+far/2])
	require.Zero(t, j.reserved)
}

func TestAnErrorOfTheFileLeavesNoProcessWaiting(t *testing.T) {
	j := columns()
	j.err = errors.New("broken")
	require.ErrorIs(t, j.write(), j.err)
	require.Len(t, j.accesses, 2, "each aggregator tries once")
	require.ErrorIs(t, j.read(), j.err)
	require.Len(t, j.accesses, 2)
}
