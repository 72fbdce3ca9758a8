// Command predict prints as CSV how long collectives would take on simulated clusters, with
// the default algorithm and with each other one, and draws the curves.
//
//	go run ./benchmarks/predict -calls bcast,reduce -platforms fabric -ranks 64,1000 -bytes 8,65536
//	go run ./benchmarks/predict -figure ranks -svg docs/plots/predicted-ranks.svg
//
// A cell that would take too much of the real machine's memory or time is listed as skipped.
package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

func main() {
	debug.SetMemoryLimit(3 << 30)
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "predict:", err)
		os.Exit(1)
	}
}

func run(args []string, stdout io.Writer) error {
	s := sweep{platforms: namesOf(platforms), ranks: []int{64, 250, 1024}, bytes: []int{8, 1 << 10, 128 << 10}}
	flags := flag.NewFlagSet("predict", flag.ExitOnError)
	flags.Func("calls", "a `list` from "+strings.Join(namesOf(calls), ", "), listOf(&s.calls, nameIn(calls)))
	flags.Func("platforms", "a `list` from "+strings.Join(s.platforms, ", ")+" (default all)", listOf(&s.platforms, nameIn(platforms)))
	flags.Func("ranks", fmt.Sprintf("a `list` of numbers of ranks, up to %d (default 64,250,1024)", maxRanks), listOf(&s.ranks, parseRanks))
	flags.Func("bytes", "a `list` of sizes (default 8,1024,131072)", listOf(&s.bytes, parseBytes))
	flags.Func("choices", "a `list` from auto, flat and the calls' algorithms (default all)", listOf(&s.choices, parseChoice))
	figure := flags.String("figure", "", "in place of those, the cells of a figure in the manual: "+strings.Join(namesOf(figures), " or "))
	svg := flags.String("svg", "", "the `file` to draw the curves in")
	_ = flags.Parse(args) // it exits on an error

	panels := s.panels()
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("%q is not a flag; a list has commas and no spaces", flags.Arg(0))
	case (*figure == "") == (s.calls == nil):
		return errors.New("give either -calls or -figure; -h lists them")
	case *figure != "":
		if _, err := nameIn(figures)(*figure); err != nil {
			return fmt.Errorf("-figure: %w", err)
		}
		panels = figures[*figure]()
	case len(panels) == 0:
		return errors.New("none of -choices applies to those calls and platforms")
	}

	out := csv.NewWriter(stdout)
	if err := out.Write(header); err != nil {
		return err
	}
	for i := range panels {
		if err := panels[i].predict(out); err != nil {
			return err
		}
	}
	if *svg == "" {
		return nil
	}
	return draw(*svg, panels)
}

// A sweep is all combinations of the lists on the command line.
type sweep struct {
	calls, platforms, choices []string
	ranks, bytes              []int
}

// panels has the ranks vary within each, unless there is only one number of them.
func (s *sweep) panels() (panels []panel) {
	for _, call := range s.calls {
		sizes := slices.Collect(slices.Chunk(s.bytes, 1))
		if calls[call].blocks == none {
			sizes = [][]int{{0}}
		} else if len(s.ranks) == 1 {
			sizes = [][]int{s.bytes}
		}
		for _, bytes := range sizes {
			for _, platform := range s.platforms {
				wanted := slices.DeleteFunc(choices(call, platform), func(choice string) bool {
					return s.choices != nil && !slices.Contains(s.choices, choice)
				})
				if len(wanted) > 0 {
					panels = append(panels, panel{call: call, platform: platform, ranks: s.ranks, bytes: bytes, choices: wanted})
				}
			}
		}
	}
	return panels
}

// listOf returns the parser of a flag that sets list.
func listOf[T cmp.Ordered](list *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		*list = nil
		for field := range strings.SplitSeq(text, ",") {
			v, err := parse(field)
			if err != nil {
				return err
			}
			*list = append(*list, v)
		}
		slices.Sort(*list)
		return nil
	}
}

func namesOf[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

func nameIn[T any](m map[string]T) func(string) (string, error) {
	return func(name string) (string, error) {
		if _, known := m[name]; !known {
			return "", fmt.Errorf("%q is not one of %s", name, strings.Join(namesOf(m), ", "))
		}
		return name, nil
	}
}

func parseChoice(name string) (string, error) {
	known := map[string]bool{auto: true, flat: true}
	for _, c := range calls {
		for _, algorithm := range c.algorithms {
			known[algorithm] = true
		}
	}
	return nameIn(known)(name)
}

const maxRanks = 1 << 16

func parseRanks(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 2 || n > maxRanks {
		return 0, fmt.Errorf("%q is not a number from 2 to %d", text, maxRanks)
	}
	return n, nil
}

func parseBytes(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n <= 0 || n%elementSize != 0 {
		return 0, fmt.Errorf("%q is not a positive multiple of %d", text, elementSize)
	}
	return n, nil
}
