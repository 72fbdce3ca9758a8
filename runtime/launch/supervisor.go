package launch

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/mpigo/mpigo/runtime/oob"
)

const (
	// patience is how long processes have to exit once they are told to.
	patience = 5 * time.Second
	// doubt is how long a symptom waits for its cause to show. It is shorter
	// than the time after which mpi.Main stops waiting for a failed job.
	doubt = 500 * time.Millisecond
)

// A supervisor runs one job. One goroutine owns its state and that of the
// processes. It never waits for any of them, nor for the reader of the output;
// the goroutines that do wait post what they learn.
type supervisor struct {
	job       *Job
	layout    *layout
	id        string
	listener  *oob.Listener
	streams   *streams
	processes []*process

	events chan func()
	done   chan struct{} // closed when events is no longer read

	joined, published, finished int      // how many processes have
	absent                      *process // the first to exit with 0 without joining
	ended                       bool     // the processes have been told how the job ends
	ending                      *failure // what they were told; nil for success

	verdict     *failure // the first cause
	symptom     *failure // becomes the verdict when doubted fires
	doubted     <-chan time.Time
	deadline    <-chan time.Time // when to kill
	interrupted bool             // by a signal or the timeout
	abandoned   bool             // even output that is on its way is not waited for
}

func supervise(job *Job, l *layout, signals chan os.Signal) error {
	listener, err := oob.Listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	s := &supervisor{job: job, layout: l, id: rand.Text(), listener: listener, events: make(chan func()), done: make(chan struct{})}
	defer close(s.done)
	s.streams = newStreams(job, l, func(err error) { s.post(func() { s.fail(unwritable(err)) }) })
	for _, placement := range l.placements {
		s.processes = append(s.processes, &process{placement: placement, grouped: !s.streams.onTerminal})
	}
	relaySignals(signals)
	// Unless SIGPIPE is caught, a closed output ends the launcher before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	// The signal on a parent's death follows the thread that started the child.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	go s.serve()
	s.startAll()
	s.watch(signals)

	for _, p := range s.processes {
		p.tether.release(s.verdict != nil)
	}
	if s.verdict != nil {
		return &s.verdict.Error
	}
	return nil
}

// post has the supervisor's goroutine run event, unless the job is over.
func (s *supervisor) post(event func()) {
	select {
	case s.events <- event:
	case <-s.done:
	}
}

func (s *supervisor) startAll() {
	for _, p := range s.processes {
		files, err := s.streams.open(p.ranks)
		if err == nil {
			err = p.start(p.environ(s.layout.size, s.listener.Ticket(p.index)), files)
			files.close()
		}
		if err != nil {
			s.fail(p.lost(statusNotExecutable, fmt.Sprintf("cannot be started: %v", err)))
			return
		}
		go func() {
			exit, err := p.child.Wait()
			s.post(func() { s.exited(p, exit, err) })
		}()
	}
	s.streams.forwardInput()
}

// watch returns when every process is gone and its output has been passed on.
func (s *supervisor) watch(signals <-chan os.Signal) {
	var timeout <-chan time.Time
	if s.job.Timeout > 0 {
		timeout = time.After(s.job.Timeout)
	}
	var drained <-chan struct{}
	for {
		if !slices.ContainsFunc(s.processes, (*process).alive) {
			if s.symptom != nil {
				s.fail(s.symptom)
			}
			if s.abandoned {
				return
			}
			if drained == nil {
				drained = s.streams.drain(s.verdict != nil)
			}
		}
		select {
		case event := <-s.events:
			event()
		case sig := <-signals:
			s.signalled(sig)
		case <-timeout:
			s.interrupted = true
			s.fail(timedOut(s.job.Timeout))
		case <-s.doubted:
			s.fail(s.symptom)
		case <-s.deadline:
			s.kill()
		case <-drained:
			return
		}
	}
}

func (s *supervisor) exited(p *process, exit *os.ProcessState, err error) {
	if err != nil {
		exit = new(os.ProcessState)
		s.fail(p.lost(StatusFailed, fmt.Sprintf("cannot be waited for: %v", err)))
	}
	p.exit = exit
	s.judge(p)
}

// judge is called when p's child has exited or its connection has closed. Those
// come in either order, and only both together tell all that it had to say.
func (s *supervisor) judge(p *process) {
	if p.failed {
		return
	}
	if p.exit == nil {
		if !p.finished {
			s.suspect(p.lost(StatusFailed, "left the job before its ranks had returned"))
		}
		return
	}
	switch f := p.exitFailure(); {
	case f != nil && !p.connected:
		s.fail(f)
	case f != nil && p.exit.Success():
		// A wrapper has left its program running, whose own end will tell.
	case f != nil:
		s.suspect(f)
	case p.link == nil && s.absent == nil:
		s.absent = p
		s.missAbsent()
	}
}

// missAbsent fails a job that one process has joined and another never will.
// Where none joins, the programs are simply not MPI programs.
func (s *supervisor) missAbsent() {
	if s.absent != nil && s.joined > 0 {
		s.fail(s.absent.lost(StatusFailed, "exited with status 0 before it joined the job"))
	}
}
