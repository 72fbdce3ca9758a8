package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mpigo/mpigo/benchmarks/internal/ladder"
)

const usage = `usage: mpibench TEST [flags]
       mpibench TEST BYTES ITERATIONS
       mpibench -serve SOCKET

Tests, with or without "osu_" in front:
  on 2 ranks         latency, exchange, bw, bw_blocking, bibw, stream (which is bw -b multiple)
  on an even number  mbw_mr, multi_lat
  on any number      halo, barrier, bcast, reduce, allreduce, allgather, alltoall, iallreduce, init
Tests of views, whose size is that of one message: n float64 for column, n x n for the rest, with n from 2:
  on 2 ranks         face_x, face_y, face_z, column
  on any number      transpose, halo_3d
One-sided tests:
  on 2 ranks         put_latency, get_latency, fop_latency (which adds to one int64, and has no size)

  -m [MIN:]MAX   sizes in bytes, doubling from MIN; either may be left out; at most 1 GiB
  -between       add the size just above each step and the one halfway to the next, from 16 B
  -sizes A,B,C   exactly these sizes
  -i N           timed iterations for each size
  -x N           untimed iterations before them
  -t DURATION    choose the iterations so that each size takes about this long, such as 50ms
  -c             send new data in every iteration, and check all of it
  -b single|multiple   one buffer for a window of messages, or one for each
  -posted N      keep N other receives posted, in a test of pairs; at most 1000000
  -idle          let latency run on more than 2 ranks; the others wait in a receive
  -packed        in a test of views, pack and unpack by hand around the contiguous call
  -memory MIB    refuse to run if all ranks' buffers take more than this (default 8192)
  -format table|csv|json|go
`

const (
	maxSize       = 1 << 30
	maxIterations = 1 << 30
	maxPosted     = 1_000_000
	unset         = -1
)

// options are a command line, checked as far as it can be without the ranks.
type options struct {
	test               *test
	sizes              []int
	iterations, warmUp int // or unset
	duration           time.Duration
	validate           bool
	multiple           bool
	posted             int
	idle               bool
	packed             bool
	memoryMiB          int
	format             format
	backToBack         bool     // no barrier between collectives
	session            *session // or nil, without -serve
}

func parse(args []string) (*options, error) {
	o := &options{iterations: unset, warmUp: unset, memoryMiB: 8192, format: table}
	var span, list string
	var between bool
	flags := flag.NewFlagSet("mpibench", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&span, "m", "", "")
	flags.StringVar(&list, "sizes", "", "")
	flags.BoolVar(&between, "between", false, "")
	flags.BoolVar(&o.validate, "c", false, "")
	flags.BoolVar(&o.idle, "idle", false, "")
	flags.BoolVar(&o.packed, "packed", false, "")
	flags.Func("i", "", bounded(&o.iterations, 1, maxIterations))
	flags.Func("x", "", bounded(&o.warmUp, 0, maxIterations))
	flags.Func("posted", "", bounded(&o.posted, 0, maxPosted))
	flags.Func("memory", "", bounded(&o.memoryMiB, 1, 1<<30))
	flags.Func("t", "", o.setDuration)
	flags.Func("b", "", o.setBuffers)
	flags.Func("format", "", o.setFormat)

	var words []string
	for ; ; args = flags.Args()[1:] {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			break
		}
		words = append(words, flags.Arg(0))
	}
	if len(words) != 1 && len(words) != 3 {
		return nil, errors.New("give a test and flags, or three arguments: TEST BYTES ITERATIONS")
	}
	o.test = findTest(words[0])
	if o.test == nil {
		return nil, fmt.Errorf("there is no test %q", words[0])
	}
	o.multiple = o.multiple || o.validate || o.test.name == "stream"
	if len(words) == 3 {
		if flags.NFlag() > 0 {
			return nil, errors.New("TEST BYTES ITERATIONS takes no flags; use -sizes and -i")
		}
		return o, o.setOneLine(words[1], words[2])
	}
	return o, cmp.Or(o.checkFlags(), o.setSizes(span, list, between))
}

// setOneLine is the form TEST BYTES ITERATIONS.
func (o *options) setOneLine(size, iterations string) error {
	if err := bounded(&o.iterations, 1, maxIterations)(iterations); err != nil {
		return fmt.Errorf("the iterations are %q, %w", iterations, err)
	}
	o.warmUp, o.format, o.backToBack = o.iterations/10, oneLine, true
	return o.addSize(size)
}

func (o *options) checkFlags() error {
	switch {
	case o.duration > 0 && o.iterations != unset:
		return errors.New("give -i or -t, not both")
	case o.idle && o.test.name != "latency":
		return errors.New("-idle is for latency only")
	case o.packed && o.test.shape == contiguous:
		return fmt.Errorf("-packed is for tests of views, which %s is not", o.test.name)
	case o.posted > 0 && o.test.ranks == anyRanks:
		return fmt.Errorf("-posted is for tests of pairs, which %s is not", o.test.name)
	}
	return nil
}

func (o *options) setSizes(span, list string, between bool) error {
	switch {
	case list != "" && (span != "" || between):
		return errors.New("-sizes goes with neither -m nor -between")
	case o.test.element == 0:
		o.sizes = []int{0}
		return nil
	case list != "":
		for size := range strings.SplitSeq(list, ",") {
			if err := o.addSize(size); err != nil {
				return err
			}
		}
		return nil
	}
	from, to, both := strings.Cut(span, ":")
	if !both {
		from, to = "", from
	}
	least, err := parseSize(cmp.Or(from, "1"))
	if err != nil {
		return err
	}
	most, err := parseSize(cmp.Or(to, strconv.Itoa(max(o.test.defaults.largest, least))))
	if err != nil {
		return err
	}
	o.sizes = ladder.Sizes(least, most, o.test.element, between)
	o.sizes = slices.DeleteFunc(o.sizes, func(size int) bool { return !o.test.shape.fits(size) })
	if len(o.sizes) == 0 {
		return fmt.Errorf("-m %s holds no size for %s", span, o.test.name)
	}
	return nil
}

func (o *options) addSize(text string) error {
	size, err := parseSize(text)
	if err == nil && o.test.element == floatSize && size%floatSize != 0 {
		return fmt.Errorf("%d bytes are not a whole number of float64", size)
	}
	if err == nil && !o.test.shape.fits(size) {
		return fmt.Errorf("%d bytes are not the size of a message of %s", size, o.test.name)
	}
	o.sizes = append(o.sizes, size)
	return err
}

func parseSize(text string) (size int, err error) {
	if err := bounded(&size, 0, maxSize)(text); err != nil {
		return 0, fmt.Errorf("the size is %q, %w", text, err)
	}
	return size, nil
}

func bounded(n *int, least, most int) func(string) error {
	return func(text string) (err error) {
		if *n, err = strconv.Atoi(text); err != nil || *n < least || *n > most {
			return fmt.Errorf("not a number from %d to %d", least, most)
		}
		return nil
	}
}

func (o *options) setDuration(text string) (err error) {
	if o.duration, err = time.ParseDuration(text); err != nil || o.duration <= 0 {
		return errors.New("not a duration above 0, such as 50ms")
	}
	return nil
}

func (o *options) setBuffers(text string) error {
	o.multiple = text == "multiple"
	if !o.multiple && text != "single" {
		return errors.New("not single or multiple")
	}
	return nil
}

func (o *options) setFormat(text string) error {
	o.format = formats[text]
	if o.format == nil {
		return errors.New("not table, csv, json or go")
	}
	return nil
}

// slots is the number of buffers that a window of messages has.
func (o *options) slots() int {
	if o.multiple {
		return window
	}
	return 1
}

// checkRanks refuses a job that does not suit the test, or would need too much memory.
func (o *options) checkRanks(ranks int) error {
	switch {
	case o.idle && ranks >= 2:
		ranks = 2
	case o.test.ranks == onePair && ranks != 2:
		return fmt.Errorf("%s takes 2 ranks, not %d", o.test.name, ranks)
	case o.test.ranks == pairs && ranks%2 != 0:
		return fmt.Errorf("%s takes an even number of ranks, not %d", o.test.name, ranks)
	}
	largest := slices.Max(o.sizes)
	if need := float64(ranks) * float64(o.footprint(ranks, largest)) / (1 << 20); need > float64(o.memoryMiB) {
		return fmt.Errorf("%s of %d bytes on %d ranks needs %.0f MiB of buffers, and -memory allows %d",
			o.test.name, largest, ranks, need, o.memoryMiB)
	}
	return nil
}

// footprint is the bytes of one rank's buffers. The last page is for the field of a halo.
func (o *options) footprint(ranks, size int) int {
	return o.test.buffers(ranks, o.slots(), size) + page
}
