package mpitest

import (
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
)

// helpers has the name of the function at each call of Helper. Package testing keeps its own
// to itself, and finds the line of a message only as it prints it.
type helpers map[uintptr]string

func (h helpers) add(pc uintptr) {
	if _, ok := h[pc]; !ok {
		frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
		h[pc] = frame.Function
	}
}

func (h helpers) has(function string) bool {
	for _, name := range h {
		if name == function {
			return true
		}
	}
	return false
}

var ownPrefix = reflect.TypeFor[helpers]().PkgPath() + "."

// callSite returns "file:line: " for the innermost of the user's callers that is no helper, or else for the
// outermost. It returns nothing for a message of this package's own.
func (h helpers) callSite() (site string) {
	var pcs [64]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch own := strings.HasPrefix(frame.Function, ownPrefix); {
		case own && site != "":
			return site
		case !own && !strings.HasPrefix(frame.Function, "runtime."):
			site = fmt.Sprintf("%s:%d: ", filepath.Base(frame.File), frame.Line)
			if !h.has(frame.Function) {
				return site
			}
		}
	}
	return site
}
