package actors

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"
)

// A TopicID tells apart the conversations between the job actors of a job.
type TopicID uint8

// The topics. Notes on those below firstPassive can complete a call.
const (
	failureTopic TopicID = iota
	AgreementTopic
	DeadlockTopic
	ReportTopic
	FenceTopic
	ReceiptTopic
	LeftoverTopic
	ExcuseTopic
	TraceTopic
	PingTopic
	PongTopic
	topics

	firstPassive = DeadlockTopic
)

type note struct {
	from  int
	topic TopicID
	body  []byte
}

// exchange is the job actor's state for notes.
type exchange struct {
	handlers       [topics]func(*note) error
	open           bool
	early          []*note
	sent, received []int64 // by process, on the active topics
}

// A Topic carries notes of type T between job actors, in order.
type Topic[T any] struct {
	job    *Job
	id     TopicID
	handle func(from int, note T)
}

// NewTopic has the job actor call handle, which must not block, for each note.
// All topics are made before Connect.
func NewTopic[T any](j *Job, id TopicID, handle func(from int, note T)) *Topic[T] {
	j.Do(func() {
		j.notes.handlers[id] = func(n *note) (err error) {
			var v T
			if n.body != nil {
				err = gob.NewDecoder(bytes.NewReader(n.body)).Decode(&v)
			}
			if err == nil {
				handle(n.from, v)
			}
			return err
		}
	})
	return &Topic[T]{j, id, handle}
}

// Send sends v, which must not change afterwards, to some processes. This one
// may be among them. It never blocks.
func (t *Topic[T]) Send(v T, processes ...int) { t.job.Do(func() { t.tell(v, processes...) }) }

// tell is Send for the job actor itself, at once.
func (t *Topic[T]) tell(v T, processes ...int) {
	j := t.job
	var body bytes.Buffer
	for _, p := range processes {
		if p == j.process || !j.isLive(p) {
			continue
		}
		if body.Len() == 0 {
			if err := gob.NewEncoder(&body).Encode(v); err != nil {
				j.abort(err)
				return
			}
		}
		if j.links[p].SendNote(uint8(t.id), body.Bytes()); t.id < firstPassive {
			j.notes.sent[p]++
		}
	}
	if slices.Contains(processes, j.process) {
		t.handle(j.process, v)
	}
}

// Fence sends the zero value to every live process that has been sent an eager
// message, behind all of those, and returns the processes.
func (t *Topic[T]) Fence() (processes []int) {
	for p, link := range t.job.links {
		if link != nil && link.HasSentEager() && t.job.isLive(p) {
			link.SendFence(uint8(t.id))
			processes = append(processes, p)
		}
	}
	return processes
}

// tellAndFence is tell to every other process, and then the zero value behind all
// eager messages so far.
func (t *Topic[T]) tellAndFence(v T) {
	j := t.job
	others := slices.DeleteFunc(j.Live(), func(p int) bool { return p == j.process })
	t.tell(v, others...)
	for _, p := range others {
		if j.links[p].SendFence(uint8(t.id)); t.id < firstPassive {
			j.notes.sent[p]++
		}
	}
}

func (j *Job) openTopics() {
	early := j.notes.early
	j.notes.open, j.notes.early = true, nil
	for _, n := range early {
		j.read(n)
	}
}

// read ignores a process that counts as dead, whose last words others may not have heard.
func (j *Job) read(n *note) {
	x := &j.notes
	switch {
	case !x.open:
		x.early = append(x.early, n)
	case n.topic >= topics || x.handlers[n.topic] == nil:
		j.abort(fmt.Errorf("process %d sent a note on the unknown topic %d", n.from, n.topic))
	case j.isLive(n.from):
		if err := x.handlers[n.topic](n); err != nil {
			j.abort(fmt.Errorf("process %d sent a malformed note: %w", n.from, err))
		}
		if n.topic < firstPassive {
			x.received[n.from]++
		}
	}
}

// Balance is pml.Link.Balance for all live processes, with their notes.
func (j *Job) Balance() (begun, ended int64) {
	j.box.ask(inspect(func() {
		for p, link := range j.links {
			if link != nil && j.isLive(p) {
				b, e := link.Balance()
				begun, ended = begun+b+j.notes.sent[p], ended+e+j.notes.received[p]
			}
		}
	}))
	return begun, ended
}
