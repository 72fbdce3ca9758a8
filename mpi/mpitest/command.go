package mpitest

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
)

// howToRepeat returns the lines that give the shell command for one seed of t.
func howToRepeat(t testing.TB, seed uint64) string {
	flags, packages := build()
	words := append([]string{"go", "test", "-count=1"}, flags...)
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		words = append(words, "-run", "^$", "-benchtime=1x", "-bench")
	} else {
		words = append(words, "-run")
	}
	words = append(append(words, pattern(t.Name()), packages), testFlags()...)
	for i, word := range words {
		words[i] = quote(word)
	}
	return fmt.Sprintf("to repeat this run:\n    %s=%d %s", seedVariable, seed, strings.Join(words, " "))
}

// packageDirectory is where go test has started the binary.
var packageDirectory, _ = os.Getwd()

// build returns the flags that have chosen the files of this binary, and a name for its package that holds anywhere in the module.
func build() (flags []string, name string) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return nil, packageDirectory
	}
	for _, s := range info.Settings {
		switch s.Key {
		case "-tags":
			flags = append(flags, "-tags="+s.Value)
		case "-race":
			flags = append(flags, "-race")
		}
	}
	if name = strings.TrimSuffix(info.Path, ".test"); name == "command-line-arguments" { // go test was given files
		name = packageDirectory
	}
	return flags, name
}

// testFlags returns those of this binary's flags that a test may depend on: -short, and the package's own.
func testFlags() (flags []string) {
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "test.short" || !strings.HasPrefix(f.Name, "test.") {
			flags = append(flags, fmt.Sprintf("-%s=%v", f.Name, f.Value))
		}
	})
	if len(flags) == 0 {
		return nil
	}
	return append([]string{"-args"}, flags...)
}

// pattern returns what -run takes to select the test of that name and no other.
func pattern(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

var plainWord = regexp.MustCompile(`^[\w./,=-]+$`)

// quote returns word as a POSIX shell needs it.
func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
