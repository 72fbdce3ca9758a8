package stacks

import (
	"slices"
	"strings"
)

// An Activity is what a goroutine is doing.
type Activity struct {
	State string // such as "blocked on a mutex"
	Site  Site
	// Blocked says that only another goroutine or a timer's channel can wake the goroutine. A profile
	// does not show whether that has just happened.
	Blocked bool
}

const (
	running  = "running"
	doingIO  = "doing I/O"
	sleeping = "sleeping"
	joining  = "blocked on a WaitGroup"
	pulling  = "blocked on an iterator"
)

// blockedIn names the states by the function in which Go parks a goroutine.
var blockedIn = map[string]string{
	"runtime.chanrecv":                      "blocked receiving from a channel",
	"runtime.chansend":                      "blocked sending on a channel",
	"runtime.selectgo":                      "blocked in a select",
	"runtime.block":                         "blocked in a select",
	"internal/sync.runtime_SemacquireMutex": "blocked on a mutex",
	"sync.runtime_SemacquireRWMutex":        "blocked on a mutex",
	"sync.runtime_SemacquireRWMutexR":       "blocked on a mutex",
	"sync.runtime_SemacquireWaitGroup":      joining,
	"runtime.coroswitch":                    pulling,
	"sync.runtime_notifyListWait":           "blocked on a sync.Cond",
}

// systemPackages make system calls. ioPackages may also wait for I/O on a channel that another
// goroutine feeds.
var (
	systemPackages = []string{"syscall.", "golang.org/x/sys/", "internal/poll.", "internal/syscall/"}
	ioPackages     = []string{"io.(*pipe).read", "os.", "os/", "net.", "net/", "crypto/tls.", "database/sql."}
)

func stateOf(stack []*frame) (state string, blocked bool) {
	parker := parkerOf(stack)
	caller := innermost(stack, "runtime.", "internal/runtime/", "sync.", "internal/sync.")
	switch {
	case parker == "time.Sleep" || hasFrame(stack, module+"mpi.(*Comm).Sleep"):
		return sleeping, false
	case hasPrefix(caller, systemPackages...) || parker != "" && hasPrefix(caller, ioPackages...):
		return doingIO, false
	case parker != "" && slices.ContainsFunc(stack, func(f *frame) bool { return hasPrefix(f.function, module+"mpi/mpiio.") }):
		return doingIO, false // it waits for another goroutine's read or write, however slow the disk is
	case blockedIn[parker] != "":
		return blockedIn[parker], true
	}
	return running, false
}

// parkerOf returns the function that has parked a goroutine, or "".
func parkerOf(stack []*frame) string {
	if len(stack) == 0 || !hasPrefix(stack[0].function, "runtime.gopark", "runtime.coroswitch") {
		return ""
	}
	return innermost(stack, "runtime.gopark", "runtime.semacquire")
}

// innermost returns the first function that has none of the prefixes, or "".
func innermost(stack []*frame, prefixes ...string) string {
	for _, f := range stack {
		if !hasPrefix(f.function, prefixes...) {
			return f.function
		}
	}
	return ""
}

func activityOf(stack []*frame) Activity {
	var a Activity
	a.State, a.Blocked = stateOf(stack)
	i := userFrame(stack)
	if i < 0 {
		return a
	}
	a.Site = stack[i].site
	if i > 0 && exported(stack[i-1].function) != "" {
		a.State = "in " + exported(stack[i-1].function)
	}
	return a
}

// describeLocation names the function and the line of userFrame.
func describeLocation(stack []*frame) string {
	i := userFrame(stack)
	if i < 0 {
		return "an unknown place"
	}
	f := stack[i]
	return f.function[strings.LastIndexByte(f.function, '/')+1:] + ", at " + f.site.String()
}

// userFrame returns the index of the innermost frame that looks like the user's, or
// -1 if the stack is empty.
func userFrame(stack []*frame) int {
	isProgram := func(f *frame) bool {
		domain, _, hasPath := strings.Cut(f.function, "/")
		return strings.HasPrefix(domain, "main.") || hasPath && strings.Contains(domain, ".") && !isLibrary(f.function)
	}
	// The path of a dependency's file has its version.
	i := slices.IndexFunc(stack, func(f *frame) bool {
		return isProgram(f) && !isHarness(f.function) && !strings.Contains(f.site.File, "@v")
	})
	if i >= 0 {
		return i
	}
	// A module may be named like a standard package, or lie in the module cache itself. Then
	// its package is that of the outermost frame which is not the library's or Go's.
	for i = len(stack) - 1; i > 0 && (isLibrary(stack[i].function) || isHarness(stack[i].function)); {
		i--
	}
	for i > 0 && packageOf(stack[i-1].function) == packageOf(stack[i].function) {
		i--
	}
	return i
}

// isHarness reports whether a function only calls the user's.
func isHarness(function string) bool {
	return hasPrefix(function, "runtime.", "sync.", "testing.", "golang.org/x/sync/", module+"mpi/mpitest.")
}

func packageOf(function string) string {
	name := strings.LastIndexByte(function, '/') + 1
	return function[:name+strings.IndexByte(function[name:]+".", '.')]
}
