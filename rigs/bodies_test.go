//go:build rigs

package rigs

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/mpigo/mpigo/actors/pml"
	"github.com/mpigo/mpigo/internal/comm"
	"github.com/mpigo/mpigo/internal/datatype"
)

// Each body prints its route once it has heard from the other rank.
var bodies = map[string]func(*comm.Comm) error{
	// Rank 0 starts all its sends at once, and rank 1 checks their order.
	"mixed": func(c *comm.Comm) error { return cmp.Or(greet(c), mixed(c)) },
	// Each rank waits for a message that is never sent.
	"wait": func(c *comm.Comm) error { return cmp.Or(greet(c), wait(receive(c, nil))) },
	// Each rank stays out of the library until its input ends.
	"compute": func(c *comm.Comm) error {
		err := greet(c)
		_, inputErr := io.Copy(io.Discard, os.Stdin)
		return cmp.Or(err, inputErr, mixed(c))
	},
	// Rank 0 sends without end.
	"flood": func(c *comm.Comm) error {
		next := send
		if c.Rank == 1 {
			next = receive
		}
		err := greet(c)
		for buf := make([]byte, 1<<20); err == nil; {
			err = wait(next(c, buf))
		}
		return err
	},
}

func greet(c *comm.Comm) error {
	if err := wait(send(c, nil), receive(c, nil)); err != nil {
		return err
	}
	var rails []string
	for _, rail := range c.Route(1 - c.Rank).All {
		rails = append(rails, fmt.Sprintf("%s %s %d%%", rail.Module.Transport, rail.Device, rail.Weight))
	}
	_, err := fmt.Println(strings.Join(rails, ", "))
	return err
}

var mixedSizes = []int{9 << 20, 8, 3 << 20, 0, 4096, 1<<20 + 1, 5000, 1, 3 << 20, 100}

func mixed(c *comm.Comm) error {
	var sends []comm.Request
	buf := make([]byte, 16<<20)
	for i, size := range mixedSizes {
		message := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(message) // it never fails
		if c.Rank == 0 {
			sends = append(sends, send(c, message))
			continue
		}
		r, err := receive(c, buf).Wait()
		if err != nil {
			return err
		}
		if !bytes.Equal(buf[:r.Count], message) {
			return fmt.Errorf("message %d has %d bytes, which are not the %d that were sent", i, r.Count, size)
		}
	}
	return wait(sends...)
}

var byteType = datatype.For[byte]()

func send(c *comm.Comm, buf []byte) comm.Request {
	req, _ := c.Send(c.Context(), &comm.Send{Call: &comm.Call{Name: "Isend", Mode: pml.Send, Form: comm.Nonblocking}, Bytes: buf, Count: len(buf), Signature: byteType.Plain, Dest: 1 - c.Rank})
	return req
}

func receive(c *comm.Comm, buf []byte) comm.Request {
	return c.Irecv(c.Context(), &comm.Receive{Call: &comm.Call{Name: "Irecv", Mode: pml.Receive, Form: comm.Nonblocking}, Buf: buf, Element: byteType, Source: 1 - c.Rank})
}

func wait(requests ...comm.Request) error { return comm.WaitAll(requests) }
