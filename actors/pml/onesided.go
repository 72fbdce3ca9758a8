package pml

import (
	"github.com/mpigo/mpigo/internal/extension"
	"github.com/mpigo/mpigo/internal/race"
	"github.com/mpigo/mpigo/transports"
)

// A link also carries the frames of kind OneSided, whose protocol is that of package osc.

// SendOneSided sends one after all that were sent before it. If more may follow at once, it
// may be held for coalescing. The receiver must call End. If it fails, the link is lost.
func (l *Link) SendOneSided(h transports.Header, payload []byte, more bool) {
	if !more || !l.coalesces {
		l.send(0, h, payload)
		return
	}
	l.Begin()
	race.Release()
	if err := l.Route.Endpoint(0).(extension.CoalescingEndpoint).SendCoalesced(h, payload); err != nil {
		l.Lost(err)
	}
}

// Begin enters in the Balance something that is under way, until End is called at either end of the link.
func (l *Link) Begin() { l.begun.Add(1) }

// End follows a Begin.
func (l *Link) End() { l.ended.Add(1) }
