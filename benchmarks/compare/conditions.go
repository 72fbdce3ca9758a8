package main

import (
	"context"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/mpigo/mpigo/benchmarks/internal/subprocess"
)

// A fact is one of the conditions of a measurement. Its name is also a column of cells.csv.
type fact struct{ Name, Value string }

const unknown = "unknown"

// conditions returns the facts that hold for all systems.
func (s settings) conditions(ctx context.Context) []fact {
	return []fact{
		{"date", time.Now().UTC().Format(time.RFC3339)},
		{"go", runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH},
		{"host", orUnknown(os.Hostname())},
		{"processor", processor()},
		{"cores", strconv.Itoa(runtime.NumCPU())},
		{"kernel", orUnknown(subprocess.Output(ctx, nil, "uname", "-sr"))},
		{"command", shellLine(append([]string{"compare"}, s.args...))},
		{"rounds", strconv.Itoa(s.rounds)},
		{"launches", strconv.Itoa(min(s.launches, s.rounds))},
	}
}

func orUnknown(value string, err error) string {
	if err != nil {
		return unknown
	}
	return value
}

var modelName = regexp.MustCompile(`(?m)^model name\s*: (.+)$`)

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if match := modelName.FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return unknown
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:=,+@%-]+$`)

// shellLine joins words so that they can be pasted into a shell.
func shellLine(words []string) string {
	var quoted []string
	for _, word := range words {
		if !needsNoQuotes.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return strings.Join(quoted, " ")
}
