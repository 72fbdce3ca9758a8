package main

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"
)

// A progress keeps one line up to date on a terminal. To a log it writes a line for each launch.
type progress struct {
	out                 *os.File
	terminal            bool
	start               time.Time
	launches, perLaunch int
	done                int
}

const eraseLine = "\r\x1b[K"

func newProgress(out *os.File, launches, perLaunch int) *progress {
	return &progress{out: out, terminal: term.IsTerminal(int(out.Fd())), start: time.Now(), launches: launches, perLaunch: perLaunch}
}

func (p *progress) starting(what string) {
	launch, step := p.done/p.perLaunch, p.done%p.perLaunch
	text := fmt.Sprintf("launch %d/%d", launch+1, p.launches)
	if launch > 0 {
		left := time.Since(p.start) / time.Duration(p.done) * time.Duration(p.launches*p.perLaunch-p.done)
		text += fmt.Sprintf(", %v left", left.Round(time.Second))
	}
	if p.terminal {
		_, _ = fmt.Fprintf(p.out, "%s%s, %d/%d: %s", eraseLine, text, step+1, p.perLaunch, what)
	} else if step == 0 {
		_, _ = fmt.Fprintf(p.out, "%s: %d sessions\n", text, p.perLaunch)
	}
	p.done++
}

func (p *progress) clear() {
	if p.terminal {
		_, _ = fmt.Fprint(p.out, eraseLine)
	}
}
