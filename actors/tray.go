package actors

import (
	"iter"
	"maps"
	"slices"
	"sync"
)

// A Delivery is a note with its sender.
type Delivery[T any] struct {
	From int
	Note T
}

// A Tray is a topic whose notes wait for a goroutine.
type Tray[T any] struct {
	*Topic[T]
	Filled chan struct{} // signalled after each note

	mu         sync.Mutex
	deliveries []Delivery[T]
}

// NewTray is NewTopic for a tray.
func NewTray[T any](j *Job, id TopicID) *Tray[T] {
	t := &Tray[T]{Filled: make(chan struct{}, 1)}
	t.Topic = NewTopic(j, id, func(from int, note T) {
		t.mu.Lock()
		t.deliveries = append(t.deliveries, Delivery[T]{from, note})
		t.mu.Unlock()
		select {
		case t.Filled <- struct{}{}:
		default:
		}
	})
	return t
}

// Take empties the tray.
func (t *Tray[T]) Take() []Delivery[T] {
	t.mu.Lock()
	defer t.mu.Unlock()
	deliveries := t.deliveries
	t.deliveries = nil
	return deliveries
}

// Until yields the deliveries as they come, until stop is closed.
func (t *Tray[T]) Until(stop <-chan struct{}) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for {
			t.mu.Lock()
			var next *Delivery[T]
			if len(t.deliveries) > 0 {
				next, t.deliveries = &t.deliveries[0], t.deliveries[1:]
			}
			t.mu.Unlock()
			if next != nil {
				if !yield(next.From, next.Note) {
					return
				}
				continue
			}
			select {
			case <-t.Filled:
			case <-stop:
				return
			}
		}
	}
}

// Gather passes on notes until take has accepted one from each of some processes, or that has
// died. If stop is closed first, it returns the processes that it still waits for.
func (t *Tray[T]) Gather(stop <-chan struct{}, from []int, take func(T) bool) (silent []int) {
	awaited := make(map[int]bool, len(from))
	for _, process := range from {
		awaited[process] = true
	}
	var death chan struct{}
	dropDead := func() {
		death = *t.job.nextDeath.Load()
		maps.DeleteFunc(awaited, func(process int, _ bool) bool { return !t.job.isLive(process) })
	}
	for dropDead(); len(awaited) > 0; {
		select {
		case <-stop:
			return slices.Sorted(maps.Keys(awaited))
		case <-death:
			dropDead()
		case <-t.Filled:
			for _, d := range t.Take() {
				if take(d.Note) {
					delete(awaited, d.From)
				}
			}
		}
	}
	return nil
}
