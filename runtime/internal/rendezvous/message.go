package rendezvous

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mpigo/mpigo/internal/fault"
)

// version changes with the meaning of any message. Those of hello and end never change.
const version = 1

// maxMessage leaves each of MaxProcesses 16 KiB in a fence.
const maxMessage = 64 << 20

type kind string

// What a process sends.
const (
	hello kind = "hello" // its first message
	pong  kind = "pong"  // answers a ping
	fence kind = "fence" // with what it has put
	leave kind = "leave" // its last message
)

// What the server sends.
const (
	ping   kind = "ping"
	start  kind = "start"  // answers hello, once all are present
	fenced kind = "fenced" // answers fence, with what all have put
	end    kind = "end"    // its last message, which answers anything; the process then hangs up
)

// A message is a line of JSON.
type message struct {
	Kind kind

	Version, Process, Processes int    `json:",omitzero"` // hello
	Host                        string `json:",omitzero"` // hello
	// Job is the job's name, in start and in the hello with which process 0 looks for another process 0.
	Job string `json:",omitzero"`

	Serial  int      `json:",omitzero"` // ping and pong
	Records []record `json:",omitzero"` // fence and fenced

	Reason  string `json:",omitzero"` // leave and end
	Invalid bool   `json:",omitzero"` // leave and end: the reason is an ErrArg
	Lost    bool   `json:",omitzero"` // end: the reason is the loss of a process
	Expired bool   `json:",omitzero"` // leave: the process has waited as long as it may
}

// A record is a value that a process has put.
type record struct {
	Process int
	Key     string
	Value   []byte
}

func (m message) encode() []byte {
	line, _ := json.Marshal(m) // every field has an encoding
	return append(line, '\n')
}

// err returns the reason of an end.
func (m message) err() error {
	if m.Invalid {
		return fault.Classify(m.Reason, fault.ErrArg)
	}
	if m.Lost {
		return fault.Classify(m.Reason, fault.ErrProcFailed)
	}
	return errors.New(m.Reason)
}

// A decoder reads the messages of one connection.
type decoder struct{ lines *bufio.Scanner }

func newDecoder(r io.Reader) decoder {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxMessage)
	return decoder{lines}
}

func (d decoder) next() (m message, err error) {
	if !d.lines.Scan() {
		return m, cmp.Or(d.lines.Err(), io.EOF)
	}
	if err := json.Unmarshal(d.lines.Bytes(), &m); err != nil {
		return m, cmp.Or(d.lines.Err(), fmt.Errorf("it sent a malformed message: %w", err))
	}
	return m, nil
}
