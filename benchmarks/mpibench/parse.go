package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"time"
)

const (
	maxIterations = 1 << 30
	maxPosted     = 1_000_000
)

// flags are the values of a command line's flags, before they are applied to a test.
type flags struct {
	options
	sizeFlags
	format *format
}

func (f *flags) newSet() *flag.FlagSet {
	set := flag.NewFlagSet("mpibench", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.Func("m", "", f.setRange)
	set.Func("sizes", "", f.setList)
	set.BoolVar(&f.between, "between", false, "")
	set.BoolVar(&f.validate, "c", false, "")
	set.BoolVar(&f.percentiles, "z", false, "")
	set.BoolVar(&f.idle, "idle", false, "")
	set.BoolVar(&f.packed, "packed", false, "")
	set.StringVar(&f.dir, "dir", ".", "")
	set.Func("i", "", bounded(&f.iterations, 1, maxIterations))
	set.Func("x", "", bounded(&f.warmUp, 0, maxIterations))
	set.Func("posted", "", bounded(&f.posted, 0, maxPosted))
	set.Func("memory", "", bounded(&f.memoryMiB, 1, 1<<30))
	set.Func("t", "", f.setDuration)
	set.Func("b", "", f.setBuffers)
	set.Func("D", "", f.setSpacing)
	set.Func("format", "", f.setFormat)
	return set
}

func parse(args []string) (*command, error) {
	f := flags{options{iterations: unset, warmUp: unset, memoryMiB: 8192}, sizeFlags{least: unset, most: unset}, table}
	set := f.newSet()
	var words []string
	for ; ; args = set.Args()[1:] {
		if err := set.Parse(args); err != nil {
			return nil, err
		}
		if set.NArg() == 0 {
			break
		}
		words = append(words, set.Arg(0))
	}
	switch {
	case len(words) != 1 && len(words) != 3:
		return nil, errors.New("give a test and flags, or three arguments: TEST BYTES ITERATIONS")
	case len(words) == 3 && set.NFlag() > 0:
		return nil, errors.New("TEST BYTES ITERATIONS takes no flags; use -sizes and -i")
	case f.duration > 0 && f.iterations != unset:
		return nil, errors.New("give -i or -t, not both")
	case len(words) == 3:
		if err := f.setOneLine(words[1], words[2]); err != nil {
			return nil, err
		}
	case words[0] == "all":
		return f.all()
	}
	return f.one(words[0])
}

// setOneLine is the form TEST BYTES ITERATIONS.
func (f *flags) setOneLine(size, iterations string) error {
	if err := bounded(&f.iterations, 1, maxIterations)(iterations); err != nil {
		return fmt.Errorf("the iterations are %q, %w", iterations, err)
	}
	bytes, err := parseSize(size)
	f.list, f.warmUp, f.format, f.backToBack = []int{bytes}, f.iterations/10, oneLine, true
	return err
}

func (f *flags) one(name string) (*command, error) {
	t := findTest(name)
	if f.spacing != (spacing{}) {
		t = cmp.Or(findTest(name+"_strided"), t)
	}
	switch {
	case t == nil:
		return nil, fmt.Errorf("there is no test %q", name)
	case f.idle && t.name != "latency":
		return nil, errors.New("-idle is for latency only")
	case f.packed && !t.shape.inArray():
		return nil, fmt.Errorf("-packed is for tests of arrays, which %s is not", t.name)
	case f.spacing != (spacing{}) && t.shape != vector:
		return nil, fmt.Errorf("-D is for latency, bw and bibw, not %s", t.name)
	case f.posted > 0 && t.ranks == anyRanks:
		return nil, fmt.Errorf("-posted is for tests of pairs, which %s is not", t.name)
	}
	o, err := f.applyTo(t)
	if f.format == oneLine && o.element() == 0 {
		o.sizes = f.list // to be printed as it was given
	}
	return &command{runs: []*options{o}, format: f.format}, cmp.Or(f.check(), err)
}

// all gives each test the sizes that suit it, which may be none.
func (f *flags) all() (*command, error) {
	if f.idle || f.packed || f.posted > 0 {
		return nil, errors.New("-idle, -packed and -posted are for single tests, not for all")
	}
	c := &command{all: true, format: f.format}
	for _, t := range tests {
		o, _ := f.applyTo(t)
		c.runs = append(c.runs, o)
	}
	return c, f.check()
}

func (f *flags) applyTo(t *test) (_ *options, err error) {
	o := f.options
	o.test, o.multiple, o.spacing = t, o.multiple || o.validate || t.name == "stream", spacing{}
	if t.shape == vector {
		o.spacing = cmp.Or(f.spacing, defaultSpacing)
	}
	o.sizes, err = f.sizesFor(&o)
	return &o, err
}

func bounded(n *int, least, most int) func(string) error {
	return func(text string) (err error) {
		if *n, err = strconv.Atoi(text); err != nil || *n < least || *n > most {
			return fmt.Errorf("not a number from %d to %d", least, most)
		}
		return nil
	}
}

func (f *flags) setDuration(text string) (err error) {
	if f.duration, err = time.ParseDuration(text); err != nil || f.duration <= 0 {
		return errors.New("not a duration above 0, such as 50ms")
	}
	return nil
}

func (f *flags) setBuffers(text string) error {
	f.multiple = text == "multiple"
	if !f.multiple && text != "single" {
		return errors.New("not single or multiple")
	}
	return nil
}

func (f *flags) setSpacing(text string) (err error) {
	f.spacing, err = parseSpacing(text)
	return err
}

func (f *flags) setFormat(text string) error {
	f.format = formats[text]
	if f.format == nil {
		return errors.New("not table, csv, json or go")
	}
	return nil
}
