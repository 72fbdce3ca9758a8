package pmi

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func blocks(tasks, perHost int) roster {
	r := make(roster, tasks)
	for i := range r {
		r[i].Place.Host = fmt.Sprint(i / perHost)
	}
	return r
}

func TestSeatsAgreeAndStayFew(t *testing.T) {
	r := blocks(1000, 32)
	seats := make([]seat, len(r))
	for task := range r {
		seats[task] = r.seat(task)
	}
	councilHosts := make(map[string]bool)
	for task, s := range seats {
		require.LessOrEqual(t, len(s.neighbours()), 2*fanOut)
		require.Equal(t, task == 0, len(s.seniors) == 0)
		for _, senior := range s.seniors {
			require.Contains(t, seats[senior].juniors, task)
		}
		for _, junior := range s.juniors {
			require.Contains(t, seats[junior].seniors, task)
		}
		if s.council {
			councilHosts[r[task].Place.Host] = true
		}
	}
	require.Len(t, councilHosts, fanOut+1)
}

// Whichever tasks fail or die, and in whatever order the links deliver, all the
// rest end, and exactly one prints.
func TestOneVerdictInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := blocks(rapid.IntRange(1, 30).Draw(t, "tasks"), 4)
		some := rapid.SliceOfNDistinct(rapid.IntRange(0, len(r)-1), 0, min(len(r)-1, 3), rapid.ID)
		dead, failing := some.Draw(t, "dead"), some.Draw(t, "failing")

		// Each queue keeps its order: a link's, or that of a task's own events.
		var queues [][]func()
		index := make(map[[2]int]int)
		trees, announced := make([]*tree, len(r)), make([]bool, len(r))
		post := func(from, to int, event func(*tree)) {
			if slices.Contains(dead, to) {
				return
			}
			if _, ok := index[[2]int{from, to}]; !ok {
				index[[2]int{from, to}], queues = len(queues), append(queues, nil)
			}
			i := index[[2]int{from, to}]
			queues[i] = append(queues[i], func() {
				event(trees[to])
				if trees[to].verdict != nil && !announced[to] {
					announced[to] = true
					trees[to].announce()
				}
			})
		}
		run := func() {
			for {
				var ready []int
				for i, q := range queues {
					if len(q) > 0 {
						ready = append(ready, i)
					}
				}
				if ready == nil {
					return
				}
				i := rapid.SampledFrom(ready).Draw(t, "queue")
				next := queues[i][0]
				queues[i] = queues[i][1:]
				next()
			}
		}
		for task := range r {
			send := func(to int, m message) { post(task, to, func(tr *tree) { tr.receive(task, m) }) }
			trees[task] = newTree(r.seat(task), task, len(r), send)
			switch {
			case slices.Contains(dead, task):
				for _, to := range trees[task].neighbours() {
					post(task, to, func(tr *tree) { tr.lose(task, errors.New("lost")) })
				}
			case slices.Contains(failing, task):
				send(task, message{kind: failed, task: task, cause: errors.New("failed")})
			default:
				send(task, message{kind: finished})
			}
		}
		run()
		for task, tr := range trees {
			if !tr.council && !tr.hasSenior() {
				post(task, task, (*tree).resign)
			}
		}
		run()

		judges, faults := 0, min(len(dead)+len(failing), 1)
		for task, tr := range trees {
			if !slices.Contains(dead, task) {
				require.Empty(t, tr.linked)
				require.Equal(t, faults > 0, tr.verdict.cause != nil)
				if tr.judge {
					judges++
				}
			}
		}
		require.Equal(t, faults, judges)
	})
}
