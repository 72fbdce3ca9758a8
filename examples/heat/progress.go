package main

import (
	"fmt"
	"math"
	"os"
	"os/signal"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/mpigo/mpigo/mpi"
)

const (
	barWidth    = 24
	redrawEvery = 50 * time.Millisecond
	eraseLine   = "\r\x1b[K"
	interrupted = 130 // the exit status that shells give to Ctrl-C
)

// A progress is a status line on a terminal. A nil one shows nothing.
type progress struct {
	world     *mpi.Comm
	terminal  *os.File
	interrupt chan os.Signal
	first     float64 // the first residual
	fraction  float64
	drawn     time.Time
}

// startProgress returns nil except on rank 0 with a terminal. Until stop it holds
// back Ctrl-C, which would otherwise leave the line on the screen.
func startProgress(world *mpi.Comm, out *os.File) *progress {
	if world.Rank() != 0 || !term.IsTerminal(int(out.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	p := &progress{world: world, terminal: out, interrupt: make(chan os.Signal, 1)}
	signal.Notify(p.interrupt, os.Interrupt)
	return p
}

func (p *progress) update(iteration int, residual, target float64) {
	if p == nil {
		return
	}
	p.abortIfInterrupted()
	if p.first == 0 {
		p.first = residual
	}
	// The residual falls geometrically, so its logarithm keeps pace with time.
	if done := math.Log(p.first/residual) / math.Log(p.first/target); done > p.fraction {
		p.fraction = min(done, 1)
	}
	if time.Since(p.drawn) < redrawEvery {
		return
	}
	p.drawn = time.Now()
	columns, _, _ := term.GetSize(int(p.terminal.Fd()))
	_, _ = p.terminal.WriteString(eraseLine + statusLine(p.fraction, iteration, residual, columns))
}

func (p *progress) stop() {
	if p == nil {
		return
	}
	_, _ = p.terminal.WriteString(eraseLine)
	signal.Stop(p.interrupt)
	p.abortIfInterrupted()
}

func (p *progress) abortIfInterrupted() {
	select {
	case <-p.interrupt:
		_ = p.world.Abort(interrupted) // the next MPI call returns the same error
	default:
	}
}

// statusLine fits a terminal of the given width, or 0 if that is unknown. A line
// that wrapped could not be erased, so it leaves room for an echoed "^C" too.
func statusLine(fraction float64, iteration int, residual float64, columns int) string {
	filled := int(fraction * barWidth)
	line := fmt.Sprintf("%3.0f%% [%s%s] iteration %d, residual %.1e", 100*fraction,
		strings.Repeat("#", filled), strings.Repeat(".", barWidth-filled), iteration, residual)
	if columns > 0 {
		line = line[:min(len(line), max(columns-3, 0))]
	}
	return line
}
