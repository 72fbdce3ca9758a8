// Package stacks finds out from goroutines' stacks where the user's code is.
package stacks

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const module = "github.com/mpigo/mpigo/"

// A Site is a line of the user's code. The zero value is an unknown one.
type Site struct {
	File string
	Line int
}

func (s Site) String() string {
	if s.File == "" {
		return "an unknown line"
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

func hasPrefix(function string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

func isEngine(function string) bool {
	name, ours := strings.CutPrefix(function, module)
	return ours && hasPrefix(name, "actors", "collectives", "internal/", "runtime", "transports/") && !strings.Contains(name, "_test.") ||
		strings.HasPrefix(function, "github.com/asynkron/protoactor-go/")
}

func isLibrary(function string) bool {
	return isEngine(function) || hasPrefix(function, module+"mpi.", module+"mpi/mpiio.")
}

// mpiDirectory is where the source of package mpi was, as frames give it.
var mpiDirectory = sync.OnceValue(func() string {
	_, file, _, _ := runtime.Caller(0)
	return path.Join(file, "../../../mpi")
})

// isMPIFile tells a closure of package mpi or mpiio that was inlined into the user's function, and named after that.
func isMPIFile(file string) bool {
	return strings.TrimSuffix(path.Dir(file), "/mpiio") == mpiDirectory() && !strings.HasSuffix(file, "_test.go")
}

// nearby is the number of frames within which Caller usually finds the user's. A walk of the stack takes time for each frame.
const nearby = 10

// Caller returns the function of the library that the user's code has called on
// this goroutine, such as "Recv", and where. The site is unknown if that function
// is itself the goroutine's, or the body of a rank.
func Caller() (call string, site Site) {
	var pcs [40]uintptr
	for _, depth := range [...]int{nearby, len(pcs)} {
		for _, pc := range pcs[:runtime.Callers(2, pcs[:depth])] {
			switch p := placeOf(pc); {
			case p.site.File != "":
				return call, p.site
			case p.exported != "":
				call = p.exported
			}
		}
	}
	return call, Site{}
}

// StartedWith reports whether this goroutine was started with a function, by a go statement or by a simulation.
func StartedWith(function string) bool {
	var few [40]uintptr
	pcs := few[:]
	n := runtime.Callers(1, pcs)
	for n == len(pcs) {
		pcs = make([]uintptr, 8*n)
		n = runtime.Callers(1, pcs)
	}
	// The last is runtime.goexit.
	return placeOf(pcs[n-2]).function == function || n > 2 && placeOf(pcs[n-3]).function == function
}

// A place is what is known about a program counter.
type place struct {
	function string
	exported string // its name, if users can call it
	site     Site   // if it is the user's
}

// places caches placeOf, so that ranks do not each search the symbol table.
var places sync.Map

func placeOf(pc uintptr) *place {
	if p, known := places.Load(pc); known {
		return p.(*place)
	}
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	p := &place{function: frame.Function, exported: exported(frame.Function)}
	if !isLibrary(frame.Function) && !isMPIFile(frame.File) && !hasPrefix(frame.Function, "runtime.", "sync.", "iter.") {
		p.site = Site{frame.File, frame.Line}
	}
	places.Store(pc, p)
	return p
}

// exported returns the name of a function or method of package mpi that users can call, or "".
// One of package mpiio has that name before it.
func exported(function string) string {
	if name, found := strings.CutPrefix(function, module+"mpi/mpiio."); found {
		if name = exported(module + "mpi." + name); name != "" {
			return "mpiio." + name
		}
	}
	name, public := strings.CutPrefix(withoutTypeArguments(function), module+"mpi.")
	name = name[strings.LastIndexByte(name, '.')+1:]
	if !public || !unicode.IsUpper(rune(name[0])) {
		return ""
	}
	return name
}
