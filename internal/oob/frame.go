// Package oob is the control connection between each process of a job and the
// mpirun-go on its host, which is the launcher or a daemon that speaks for it.
// It runs over TCP on loopback, out of band of the transports.
//
// After both ends have proved the job's secret, they trade frames:
//
//	launcher  welcome, or end to refuse the process
//	process   card
//	launcher  card, once for each process, when all are in
//	process   output, any number of times
//	process   finished, or failed at any time
//	launcher  end, when all have finished or the job has failed
//
// Between the cards and the end there may also be:
//
//	both      cards once more, in the same way, if the welcome allows it
//	process   outlive, under recovery
//	launcher  outlive, when all have sent it
//	launcher  lost, for each process that dies after that
//	process   lost, for one that it cannot reach
//	launcher  dump request, if the card has said that it is answered
//	process   dump, with what the job's ranks are doing
//
// If the welcome asks for them, the process also sends heartbeats until the end,
// and the launcher says when a debugger holds a process and when none does any more.
// If it asks for a simulation, a prediction follows the end of a job that has succeeded.
//
// The connection then stays open, so that each end sees the other one die.
//
// The package is part of the engine and carries no promise of compatibility.
package oob

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mpigo/mpigo/internal/handshake"
)

const (
	// A welcome names the lowest version that can express it, so that a program
	// is refused only for what it cannot do. A new one is due when any frame
	// changes its meaning.
	version          = 1
	versionScattered = 2 // a process's ranks need not be consecutive
	versionSimulated = 3 // the process simulates its ranks
	// A header is the kind as one byte, then the number and the body's length as 32 bits each.
	headerSize = 9
	// maxBody is the limit on a frame's body. The largest card fits.
	maxBody = 16 << 20

	handshakeTimeout = 30 * time.Second
	launcherIndex    = -1
)

func credentials(secret string, index int) handshake.Credentials {
	return handshake.Credentials{Secret: []byte(secret), Purpose: "oob", Index: index, Timeout: handshakeTimeout}
}

// ErrProtocol says that the other end has sent what it must not.
var ErrProtocol = errors.New("bad frame on the control connection")

type kind uint8

const (
	kindWelcome    kind = iota + 1 // number: the version; body: a Welcome
	kindCard                       // number: from a process, 1 if it answers dump requests; body: a card
	kindOutput                     // number: the rank; body: its text
	kindFinished                   // no body
	kindFailed                     // body: a cause
	kindEnd                        // number: a set of the bits below; body: a cause, or none
	kindOutlive                    // no body
	kindLost                       // number: the process; body: how
	kindDump                       // body: from a process, a text
	kindHeartbeat                  // number: the timeout in milliseconds, or 0 in the last; body: the process id
	kindPrediction                 // body: a Prediction
	kindDebugged                   // number: 1 if a debugger holds a process, or 0 once none does
)

// The bits in the number of an end frame.
const (
	endOwn         = 1 << iota // the cause is the one that the receiver has reported
	endTerminating             // the job was sent a signal to end before it failed
)

type frame struct {
	kind   kind
	number uint32
	body   []byte
}

func (f frame) unexpected() error {
	return fmt.Errorf("%w: kind %d is out of place", ErrProtocol, f.kind)
}

func (f frame) appendTo(data []byte) []byte {
	data = append(data, byte(f.kind))
	data = binary.BigEndian.AppendUint32(data, f.number)
	data = binary.BigEndian.AppendUint32(data, uint32(len(f.body)))
	return append(data, f.body...)
}

// readFrame allocates as the body arrives, never for the length that it claims.
func readFrame(r io.Reader) (frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return frame{}, err
	}
	length := int64(binary.BigEndian.Uint32(header[5:]))
	if length > maxBody {
		return frame{}, fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrProtocol, length, maxBody)
	}
	body, err := io.ReadAll(io.LimitReader(r, length))
	if err == nil && int64(len(body)) < length {
		err = io.ErrUnexpectedEOF
	}
	return frame{kind(header[0]), binary.BigEndian.Uint32(header[1:]), body}, err
}
