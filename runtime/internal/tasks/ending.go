package tasks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/liveness"
	"github.com/mpigo/mpigo/internal/pace"
)

// grace is how long the ranks of a failed job have to return.
const grace = 5 * time.Second

// conclude sees the job to its end. The cause is printed before any other task
// hears the verdict, so nothing that follows from it can cut the message off.
func (p *process) conclude(launcherLost <-chan error) {
	select {
	case <-p.decided:
	case reason := <-launcherLost:
		p.Fail(reason)
		<-p.decided
	}
	verdict := p.tree.verdict // neither it nor judge changes any more
	prints := p.tree.judge || p.ownLog && verdict.cause != nil
	if prints && (verdict.task != p.Task || !p.saidShortage.Load()) {
		p.print(p.attribute(verdict.task, verdict.cause))
	}
	p.mu.Lock()
	p.tree.announce()
	p.cause = p.outcome(verdict)
	abort := p.abort
	p.mu.Unlock()
	if verdict.cause != nil && abort != nil {
		abort(verdict.cause)
	}

	<-p.parted
	switch {
	case p.silence == nil:
		p.leave(nil)
	case verdict.cause == nil:
		p.print(p.silence)
		p.leave(p.silence)
	default:
		p.leave(verdict.cause)
	}
	p.over.fire()

	if verdict.cause != nil && p.Overdue != nil {
		select {
		case <-p.finishing:
		case <-time.After(pace.Grace.Of(grace)):
			p.Overdue(verdict.cause)
		}
	}
}

// outcome returns the cause for the program. If that has its own log, it is told where the cause arose.
func (p *process) outcome(verdict *message) error {
	_, isRank := errors.AsType[*fault.Rank](verdict.cause)
	if !p.ownLog || verdict.cause == nil || verdict.task == p.Task || isRank {
		return verdict.cause
	}
	return p.attribute(verdict.task, verdict.cause)
}

// lose takes the loss of a link.
func (p *process) lose(task int, reason error) {
	cause := p.lost(task, reason)
	// Without the link this task may be unable to tell the one that prints, to
	// which it only seems to have hung up.
	if fault.OutOfDescriptors(reason) && !p.saidShortage.Swap(true) {
		p.print(p.attribute(p.Task, cause))
	}
	p.update(func() {
		if !p.tree.lose(task, cause) {
			return
		}
		// An orphan waits until its parent's parent has noticed too. Its own exit
		// might otherwise be reported as the job's first cause. Two tasks notice
		// one silence up to a fifth of the timeout apart.
		delay := min(p.Timeout/4, pace.Answer.Of(time.Second))
		if errors.Is(reason, os.ErrDeadlineExceeded) {
			p.silence, delay = cause, p.Timeout/2
		}
		if p.tree.verdict == nil && !p.tree.coordinator && slices.Contains(p.tree.upstream, task) {
			liveness.AfterFunc(delay, func() { p.update(p.tree.decide) })
		}
	})
}

func (p *process) lost(task int, reason error) error {
	return &fault.Lost{Process: task, Err: fmt.Errorf("lost %s: %w", p.roster.name(task), fault.Advise(reason))}
}

// attribute adds to a task's cause what it does not say of its origin.
func (p *process) attribute(task int, cause error) error {
	if _, ok := errors.AsType[*fault.Rank](cause); ok {
		return fmt.Errorf("%s: %w", p.roster[task].Place.Host, cause)
	}
	return fmt.Errorf("%s: %w", p.roster.name(task), cause)
}

func (p *process) print(cause error) {
	_, _ = writeStderr(p.Stderr, fmt.Sprintln("mpi:", cause)) // there is nowhere else to say it
	drain(p.Stderr)
}

// leave closes the links and parts from the launcher. That waits for every task,
// so if some may not end by themselves, fatal says why they are to be killed.
func (p *process) leave(fatal error) {
	switch {
	case fatal == nil:
		ctx, cancel := liveness.WithTimeout(context.Background(), p.Timeout, nil)
		defer cancel()
		p.Launcher.Finalize(ctx)
	case p.Overdue != nil:
		p.Launcher.Abort(fault.ExitStatus(fatal))
	default:
		p.Launcher.AbortAtExit(fault.ExitStatus(fatal))
	}
	p.closeLinks()
}

func (p *process) closeLinks() {
	for _, module := range p.modules {
		_ = module.Close()
	}
}
