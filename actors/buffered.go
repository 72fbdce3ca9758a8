package actors

import (
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/typemap"
)

// bufferedOverhead is at least the size of a bufferedSend.
const bufferedOverhead = 512

// sendBuffers is the memory of a process's buffered sends. They belong to the process and not
// to their ranks, so a rank ends without waiting for them.
type sendBuffers struct {
	limit   int64
	used    []atomic.Int64 // one count, or in a simulation one for the process of each host
	pending sync.WaitGroup
}

func (b *sendBuffers) init(config *Config) {
	processes := 1
	if s := config.Simulation; s != nil {
		processes = s.Platform.Hosts(config.Size)
	}
	b.limit, b.used = config.BsendLimit, make([]atomic.Int64, processes)
}

// buffered returns the count that the sends of a rank of the world add to.
func (j *Job) buffered(rank int) *atomic.Int64 {
	if s := j.Simulation; s != nil {
		return &j.buffers.used[s.Platform.Host(rank)]
	}
	return &j.buffers.used[0]
}

// A bufferedSend is a rendezvous from a copy of the user's buffer.
type bufferedSend struct {
	pml.Request
	job      *Job
	source   int // in the world
	observer pml.Observer
}

// SendBuffered starts a rendezvous from a copy of buf, which has count elements, to a rank of
// the world. Nobody learns the outcome. The caller holds no token.
func (r *Rank) SendBuffered(e *pml.Envelope, buf []byte, count, dest int) error {
	buffers := &r.job.buffers
	r.Lock()
	err := ErrEnded
	if !r.Ended() { // so the job has yet to call awaitBuffered
		err = buffers.reserve(r.job.buffered(r.World()), len(buf))
	}
	r.Unlock()
	if err != nil {
		return err
	}

	s := r.job.newBufferedSend(buf)
	s.source, s.Count, s.Envelope = r.World(), count, *e
	s.Envelope.AddressBuffered(dest)
	s.observer.Watch([]*pml.Request{&s.Request}, 1)
	r.Router.sendRTS(&s.Request)
	if box := r.Router.mailboxes[dest]; box != nil {
		box.Kick() // the receiver may never poll again
	}
	return nil
}

// reserve enters a send of size bytes in count, or says why there is no room for it.
func (b *sendBuffers) reserve(count *atomic.Int64, size int) error {
	for need := int64(size) + bufferedOverhead; ; {
		used := count.Load()
		if need > b.limit-used {
			return fault.Classify(fmt.Sprintf("no room to buffer a message of %d bytes: the parameter bsend_limit is %d bytes, "+
				"of which this process's messages that await their receive hold %d; raise it, or use Isend", size, b.limit, used), fault.ErrBuffer)
		}
		if count.CompareAndSwap(used, used+need) {
			b.pending.Add(1)
			return nil
		}
	}
}

var bufferedSends [bits.UintSize]sync.Pool

func bufferedSendsOf(size int) *sync.Pool { return &bufferedSends[bits.Len(uint(size))] }

// newBufferedSend returns a prepared send of a copy of buf.
func (j *Job) newBufferedSend(buf []byte) *bufferedSend {
	s, _ := bufferedSendsOf(len(buf)).Get().(*bufferedSend)
	if s == nil {
		s = new(bufferedSend)
		s.observer.Init(s.release)
	}
	s.job = j
	if spare := cap(s.Buf) - len(buf); spare < 0 || spare > len(buf)/4 {
		s.Buf = make([]byte, len(buf))
	}
	s.Prepare(pml.Send, typemap.Contiguous(buf).Whole().Packed(s.Buf))
	return s
}

// release frees a send that has completed.
func (s *bufferedSend) release() {
	if !s.Done() {
		return // its copy has begun, and asks for help
	}
	j, size, count := s.job, len(s.Buf), s.job.buffered(s.source)
	if errors.Is(s.Err, fault.ErrComm) && !errors.Is(s.Err, fault.ErrRevoked) { // the receiver has returned, or freed the communicator
		j.Router.shared.Dropped.AddBuffered(s.source, &s.Envelope)
	}
	s.job = nil
	bufferedSendsOf(size).Put(s)
	count.Add(-int64(size) - bufferedOverhead)
	j.buffers.pending.Done()
}

// awaitBuffered follows the end of the process's ranks. Each send ends at the latest with its
// receiver, or with the job.
func (j *Job) awaitBuffered() {
	if j.Simulation == nil && j.buffers.used[0].Load() > 0 {
		j.scheduler.Network.Watch()
		defer j.scheduler.Network.Unwatch()
	}
	j.buffers.pending.Wait()
}
