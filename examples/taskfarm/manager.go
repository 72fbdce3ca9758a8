package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// A manager deals out tasks, one to a worker at a time.
//
// A timeout cannot tell a stuck worker from a slow one, so it must do no harm: the
// first result for a task counts, whoever sends it, and a late worker gets tasks
// again once it has answered.
type manager struct {
	comm    *mpi.Comm
	timeout time.Duration

	// Each task is in exactly one of these.
	fresh   []task
	running []assignment // by deadline
	retries []task
	results map[int]result

	idle     []int // the other workers each owe a result
	timeouts int

	receive  mpi.Request // always posted, into incoming
	incoming result
}

type assignment struct {
	task     task
	deadline time.Time
}

func newManager(comm *mpi.Comm, timeout time.Duration) *manager {
	m := &manager{comm: comm, timeout: timeout, results: map[int]result{}}
	for worker := 1; worker < comm.Size(); worker++ {
		m.idle = append(m.idle, worker)
	}
	return m
}

// farm gets a result for each task, and then stops the workers.
func (m *manager) farm(tasks []task) error {
	m.fresh = tasks
	m.listen()
	for len(m.results) < len(tasks) {
		if err := m.assign(); err != nil {
			return err
		}
		if err := m.await(); err != nil {
			return err
		}
	}
	return m.dismiss()
}

// await deals with the next result or the first deadline, whichever comes first.
func (m *manager) await() error {
	var patience time.Duration
	if len(m.running) > 0 {
		patience = m.running[0].deadline.Sub(m.comm.Now())
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	timer := m.comm.Go(func() error { return m.comm.WithContext(ctx).Sleep(patience) })

	first, status, err := mpi.WaitAny([]mpi.Request{m.receive, timer})
	switch {
	case err != nil:
		return err
	case first == 1:
		m.stopWaiting()
	default:
		stop()
		_, _ = timer.Wait() // it was stopped, or has just run out
		m.collect(status.Source)
	}
	return nil
}

func (m *manager) listen() {
	m.receive = mpi.IrecvValue(m.comm, &m.incoming, mpi.AnySource, tagResult)
}

func (m *manager) assign() error {
	for len(m.idle) > 0 && len(m.retries)+len(m.fresh) > 0 {
		t := m.next()
		if err := mpi.SendValue(m.comm, t, m.idle[0], tagTask); err != nil {
			return err
		}
		m.idle, m.running = m.idle[1:], append(m.running, assignment{t, m.comm.Now().Add(m.timeout)})
	}
	return nil
}

// next takes a task that is waiting for a worker. There must be one.
func (m *manager) next() (t task) {
	if len(m.retries) > 0 {
		t, m.retries = m.retries[0], m.retries[1:]
	} else {
		t, m.fresh = m.fresh[0], m.fresh[1:]
	}
	return t
}

// collect takes the result that has come from a worker.
func (m *manager) collect(worker int) {
	r := m.incoming
	m.listen()

	if _, ok := m.results[r.ID]; !ok {
		m.results[r.ID] = r
	}
	m.idle = append(m.idle, worker)
	m.running = slices.DeleteFunc(m.running, func(a assignment) bool { return a.task.ID == r.ID })
	m.retries = slices.DeleteFunc(m.retries, func(t task) bool { return t.ID == r.ID })
}

// stopWaiting takes back the most overdue task. If no task is running, there is no
// worker to rely on, and the manager does one itself.
func (m *manager) stopWaiting() {
	if len(m.running) == 0 {
		t := m.next()
		m.results[t.ID] = t.do(managerRank)
		return
	}
	m.timeouts++
	m.retries, m.running = append(m.retries, m.running[0].task), m.running[1:]
}

// dismiss stops the workers, and takes the results that they still owe, so that no
// message is left without a receiver.
func (m *manager) dismiss() error {
	// A worker that owes a result may not receive until it has been taken.
	var stops []mpi.Request
	for worker := 1; worker < m.comm.Size(); worker++ {
		stops = append(stops, mpi.IsendValue(m.comm, task{}, worker, tagStop))
	}
	for len(m.idle) < len(stops) {
		status, err := m.receive.Wait()
		if err != nil {
			return err
		}
		m.collect(status.Source)
	}
	m.receive.Cancel()
	if _, err := m.receive.Wait(); err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return mpi.WaitAll(stops...)
}
