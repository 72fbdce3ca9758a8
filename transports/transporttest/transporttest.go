// Package transporttest checks that a transport keeps the promises of package
// transports.
package transporttest

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/mpigo/mpigo/transports"
)

const (
	// patience is how long a case may wait for what the contract promises.
	patience = 30 * time.Second
	// usualTimeout is the Config.Timeout of the cases that do not wait for it.
	usualTimeout = patience / 3
	// watchdog is when a case counts as stuck inside the transport.
	watchdog = 3 * patience
)

type testCase struct {
	name string
	run  func(*testing.T, transports.Transport)
}

func cases(short shortTimeout) []testCase {
	return []testCase{
		{"WireUp", testWireUp},
		{"Sizes", testSizes},
		{"Order", testOrder},
		{"PayloadNotKept", testPayloadNotKept},
		{"StalledReceiver", testStalledReceiver},
		{"ConcurrentSenders", testConcurrentSenders},
		{"AllStartAtOnce", testAllStartAtOnce},
		{"SendFromInbox", testSendFromInbox},
		{"StreamsAmongFrames", testStreamsAmongFrames},
		{"SendFromDone", testSendFromDone},
		{"SendFromPlace", testSendFromPlace},
		{"QuietPeerIsKept", short.testQuietPeerIsKept},
		{"PeerCloses", testPeerCloses},
		{"PeerClosesUnused", short.testPeerClosesUnused},
		{"SenderClosesMidStream", testSenderClosesMidStream},
		{"ReceiverClosesMidStream", testReceiverClosesMidStream},
		{"RefusedFrame", testRefusedFrame},
		{"RefusedPlace", testRefusedPlace},
		{"DelProcs", testDelProcs},
		{"WrongSecret", short.testWrongSecret},
		{"Poll", testPoll},
		{"PollDuringClose", testPollDuringClose},
		{"Watch", testWatch},
		{"ReadMemory", testReadMemory},
	}
}

// Run tests transport, with a subtest for each promise. Each opens the modules
// of a few processes of one host inside the test's own process, with
// Config.OneMachine set. Cases that need an optional interface, or a peer in
// another process, are skipped for a transport that has none.
//
// Run counts the process's open files, so it must not run in parallel with other
// tests. If a call into the transport never returns, it panics with all stacks.
func Run(t *testing.T, transport transports.Transport) { RunWithTimeout(t, transport, time.Second) }

// RunWithTimeout is [Run] with a Config.Timeout other than one second for the cases that wait until it
// has passed. A shorter one makes the test quicker, and a slow device or machine may need a longer one.
// It must be positive and at most 10 seconds.
func RunWithTimeout(t *testing.T, transport transports.Transport, timeout time.Duration) {
	if timeout <= 0 || timeout > usualTimeout {
		t.Fatalf("the timeout is %v, but must be positive and at most %v", timeout, usualTimeout)
	}
	// The first pollable file makes the runtime open descriptors that it keeps.
	if r, w, err := os.Pipe(); err == nil {
		_, _ = r.Close(), w.Close()
	}
	for _, c := range cases(shortTimeout(timeout)) {
		t.Run(c.name, func(t *testing.T) {
			timer := time.AfterFunc(watchdog, func() {
				debug.SetTraceback("all")
				panic(fmt.Sprintf("%s is stuck after %v", t.Name(), watchdog))
			})
			files := openFiles()
			t.Cleanup(func() {
				checkLeftovers(t, files)
				timer.Stop()
			})
			pprof.Do(context.Background(), pprof.Labels("transporttest", t.Name()), func(context.Context) {
				c.run(t, transport)
			})
		})
	}
}

// checkLeftovers runs once the case has closed its modules. A goroutine outlives
// the signal of its end by a moment, and there is no event for its exit.
func checkLeftovers(t *testing.T, files int) {
	if now := openFiles(); now > files {
		t.Errorf("%d files are left open after Close", now-files)
	}
	for deadline := time.Now().Add(patience); !t.Failed(); time.Sleep(time.Millisecond) {
		left := goroutinesOf(t)
		if left == "" {
			return
		}
		if time.Now().After(deadline) {
			t.Errorf("goroutines are left after Close:\n%s", left)
		}
	}
}

// goroutinesOf returns the stacks of the goroutines that descend from a case.
func goroutinesOf(t *testing.T) string {
	var profile, stacks strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1) // a Builder never fails
	for stack := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(stack, fmt.Sprintf(`"transporttest":%q`, t.Name())) {
			fmt.Fprintln(&stacks, stack)
		}
	}
	return stacks.String()
}

// openFiles returns 0 where the system does not tell.
func openFiles() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}
