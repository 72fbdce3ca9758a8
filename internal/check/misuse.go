package check

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"runtime/pprof"
	"slices"
	"sync"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/stacks"
)

// misuseClasses are the errors that only a mistake in the program brings about.
var misuseClasses = []error{
	fault.ErrRank, fault.ErrTag, fault.ErrType, fault.ErrCount, fault.ErrBuffer,
	fault.ErrRequest, fault.ErrComm, fault.ErrArg, fault.ErrTruncate, fault.ErrMismatch,
}

// The limit for a line keeps one mistake, in a loop or on many ranks, from hiding the others.
const (
	maxMisusesOfALine = 4
	maxMisuses        = 32
)

// A MisuseLog logs the misuses of one job in one process, under the parameter check,
// so that a program which drops its errors is still told.
type MisuseLog struct {
	logger *slog.Logger
	label  string // on the job's goroutines

	mu       sync.Mutex
	closed   bool // by the limit, or by the end of the job
	total    int
	logged   map[stacks.Site]int
	searched map[stacks.Site]int // by BlameCaller
}

// misuseLogs holds those of the jobs that are running, by their label.
var misuseLogs sync.Map

const misuseLabel = "mpigo.check"

// OpenMisuseLog also returns the context under which the job must run.
func OpenMisuseLog(ctx context.Context, logger *slog.Logger) (context.Context, *MisuseLog) {
	l := &MisuseLog{logger: logger, label: rand.Text(), logged: make(map[stacks.Site]int), searched: make(map[stacks.Site]int)}
	misuseLogs.Store(l.label, l)
	return pprof.WithLabels(ctx, pprof.Labels(misuseLabel, l.label)), l
}

// Close keeps a goroutine that outlives the job from the logger, which may be a test's.
func (l *MisuseLog) Close() {
	misuseLogs.Delete(l.label)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
}

// add logs err, which a call at site is about to return, if it is a misuse. The log may be nil.
func (l *MisuseLog) add(site stacks.Site, err error) {
	if l == nil || !slices.ContainsFunc(misuseClasses, func(class error) bool { return errors.Is(err, class) }) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.logged[site] == maxMisusesOfALine {
		return
	}
	l.total++
	l.logged[site]++
	text := "check: " + err.Error()
	switch {
	case l.total == maxMisuses:
		l.closed, text = true, text+" (no more errors are logged)"
	case l.logged[site] == maxMisusesOfALine:
		text += " (no more errors of this line are logged)"
	}
	l.logger.Warn(text)
}

// search counts one for the job of an error at site, and reports whether l could take that.
func (l *MisuseLog) search(site stacks.Site) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.searched[site]++
	return !l.closed && l.searched[site] <= maxMisusesOfALine
}

// Blame puts before err who has met it, and the user's line if this goroutine has one. It logs
// the result if that is a misuse. The log may be nil.
func (l *MisuseLog) Blame(who string, err error) error {
	site, err := locate(who, err)
	l.add(site, err)
	return err
}

// BlameCaller is Blame for a call whose arguments belong to no rank, and so do not lead to its
// job. The caller's labels do. Reading them takes a profile, so it is tried only as often as
// a log could take the error.
func BlameCaller(call string, err error) error {
	site, err := locate(call, err)
	wanted := false
	for _, l := range misuseLogs.Range {
		wanted = l.(*MisuseLog).search(site) || wanted
	}
	if !wanted {
		return err
	}
	labels, logged := stacks.OwnLabels(), err
	if rank, known := labels[stacks.RankLabel]; known {
		logged = fmt.Errorf("rank %s: %w", rank, err)
	}
	if l, found := misuseLogs.Load(labels[misuseLabel]); found {
		l.(*MisuseLog).add(site, logged)
	}
	return err
}

func locate(who string, err error) (stacks.Site, error) {
	_, site := stacks.Caller()
	if site.File != "" {
		who = fmt.Sprintf("%s, at %v", who, site)
	}
	return site, fmt.Errorf("%s: %w", who, err)
}
