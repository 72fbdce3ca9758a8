package tasks

import (
	"slices"

	"github.com/mpigo/mpigo/internal/bootstrap"
)

// A tree is one task's part in the protocol: plain state, which its owner locks.
//
// Cards spread along the branches. Word that ranks have returned climbs them, and
// so does the first cause that each task knows. A task with nobody upstream left gives
// the verdict, which spreads over all links. A task goes only when each neighbour
// has sent it the verdict or is lost, so no orderly exit is taken for a failure.
type tree struct {
	position
	self int
	send func(to int, m message)

	linked  map[int]bool // the neighbours that have neither ended nor been lost
	cards   *bootstrap.Exchanges
	running int // of the task itself and its children's subtrees

	failure *message // the first that is known here
	verdict *message
	judge   bool // the verdict is this task's, and the job's user is yet to hear it
}

func newTree(s position, self, tasks int, send func(int, message)) *tree {
	t := &tree{
		position: s, self: self, send: send, linked: make(map[int]bool),
		cards: bootstrap.NewExchanges(tasks), running: 1 + len(s.children),
	}
	for _, task := range s.neighbours() {
		t.linked[task] = true
	}
	return t
}

// receive takes a message from a neighbour, or from the task itself.
func (t *tree) receive(from int, m message) {
	if m.kind == ended {
		delete(t.linked, from)
	}
	if t.verdict != nil {
		return
	}
	switch m.kind {
	case published:
		if t.cards.Add(m.task, m.card) != nil {
			t.tell(slices.DeleteFunc(t.branches(), func(task int) bool { return task == from }), m)
		}
	case finished:
		t.running--
		if t.running == 0 {
			t.tell(t.parent(), m)
		}
	case failed:
		if t.failure == nil {
			t.failure = &m
			t.tell(t.upstream, m)
		}
	case ended:
		if m.cause != nil && t.failure != nil && m.task == t.self && t.failure.task == t.self {
			m.cause = t.failure.cause // the very error, not its portable form
		}
		t.verdict = &m
		return
	}
	switch {
	case t.failure != nil && t.coordinator && !t.hasUpstream():
		t.judge = true
		t.decide()
	case t.running == 0 && len(t.upstream) == 0:
		t.verdict = &message{kind: ended}
	}
}

// lose takes the loss of a neighbour, and reports whether that is news.
func (t *tree) lose(task int, cause error) bool {
	if !t.linked[task] {
		return false
	}
	delete(t.linked, task)
	t.receive(t.self, message{kind: failed, task: t.self, cause: cause})
	return true
}

func (t *tree) hasUpstream() bool {
	return slices.ContainsFunc(t.upstream, func(task int) bool { return t.linked[task] })
}

// decide stops waiting for a verdict, and takes the first failure for it.
func (t *tree) decide() {
	if t.verdict == nil {
		t.verdict = &message{kind: ended, task: t.failure.task, cause: t.failure.cause}
	}
}

// announce passes the verdict on, even to those who have sent it: they wait for the answer.
func (t *tree) announce() { t.tell(t.neighbours(), *t.verdict) }

func (t *tree) tell(tasks []int, m message) {
	for _, task := range tasks {
		t.send(task, m)
	}
}
