package main

import (
	"bufio"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/mpigo/mpigo/mpi"
)

// serve connects a rank to the Unix socket at path, and runs the command lines that come from it.
func serve(world *mpi.Comm, path string) error {
	conn, err := net.Dial("unix", path)
	if err != nil {
		return err
	}
	return errors.Join(runLines(world, conn, conn), conn.Close())
}

// runLines answers each line with what the rank prints and then an empty line.
// Between lines the rank sleeps outside the library, so that the job takes no
// CPU time from another that is being timed.
func runLines(world *mpi.Comm, in io.Reader, out io.Writer) error {
	s, lines := &session{out: out, notices: os.Stderr, serving: true}, bufio.NewScanner(in)
	for lines.Scan() {
		c, err := parse(strings.Fields(lines.Text()))
		if err != nil {
			return err
		}
		if c.runs[0].test.kind == startUpKind {
			return errors.New("init needs a launch of its own")
		}
		if err := settle(world); err != nil {
			return err
		}
		if err := c.runIn(s, world); err != nil {
			return err
		}
		if err := world.Barrier(); err != nil { // no rank may sleep while another needs it to make progress
			return err
		}
		if _, err := io.WriteString(out, "\n"); err != nil {
			return err
		}
	}
	return lines.Err()
}

// settle lets a pair of ranks get over waking up, which takes longer than a short run.
//
// Go's monitor thread wakes every 20 µs for its first 50 rounds, and each time takes a core from
// a rank. And the kernel may wake both ranks on one core. While they share it, a step in which
// both spin takes one of them twice as long.
func settle(world *mpi.Comm) error {
	const waking, step, maxSteps = 6 * time.Millisecond, 100 * time.Microsecond, 100
	if world.Size() != 2 {
		return nil
	}
	c := clockOf(world)
	c.spin(waking)
	for range maxSteps {
		start := c.now()
		c.spin(step)
		if err := world.Barrier(); err != nil {
			return err
		}
		if slowest, err := mpi.AllreduceValue(world, c.now()-start, mpi.Max); err != nil || slowest < step*3/2 {
			return err
		}
	}
	return nil
}
