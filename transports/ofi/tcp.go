//go:build ofi && linux && cgo

package ofi

// #include "fabric.h"
import "C"

import (
	"slices"
	"time"

	"github.com/mpigo/mpigo/transports/internal/rdma"
)

// closingCrashesReads reports whether the providers tcp and net free a read twice if its connection is closed while it arrives.
func closingCrashesReads() bool { return C.fi_version() < 1<<16|18 }

// readsTimeout bounds the wait for such reads, which never end if the peer is stopped.
const readsTimeout = time.Second

// mayClose waits for the reads that would crash the provider, and reports whether they have ended.
// An endpoint that is left open does nothing, as nobody polls it.
func (p *port) mayClose() bool {
	if !closingCrashesReads() || p.core() != "tcp" && p.core() != "net" {
		return true
	}
	var batch [16]rdma.Completion
	for start := time.Now(); slices.Contains(p.reading, true); {
		if n, err := p.Poll(batch[:]); err != nil || time.Since(start) > readsTimeout {
			return false
		} else if n == 0 {
			time.Sleep(pollInterval)
		}
	}
	return true
}
