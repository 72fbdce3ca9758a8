package oob

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/mpigo/mpigo/internal/fault"
)

// maxCauseText is the length at which the text of a cause is cut.
const maxCauseText = 1 << 20

// A causeHeader is the structure of a cause. Its text follows.
type causeHeader struct {
	HasRank, IsAbort, IsLost bool
	Rank                     int32
	Process                  int32 // the lost one
	Code                     int64 // Abort's
	Classes                  uint32
}

func marshalCause(cause error) []byte {
	var h causeHeader
	if rank, ok := cause.(*fault.Rank); ok { //nolint:errorlint // unwrapping would drop the text around it
		h.HasRank, h.Rank, cause = true, int32(rank.Rank), rank.Err
	}
	if abort, ok := errors.AsType[*fault.Abort](cause); ok {
		h.IsAbort, h.Code = true, int64(abort.Code)
	} else if lost, ok := errors.AsType[*fault.Lost](cause); ok {
		h.IsLost, h.Process = true, int32(lost.Process)
	}
	portable := fault.Port(cause)
	h.Classes = portable.Classes
	data, _ := binary.Append(nil, binary.BigEndian, h) // it fails only for a type of no fixed size
	return append(data, portable.Text[:min(len(portable.Text), maxCauseText)]...)
}

func unmarshalCause(data []byte) (cause, err error) {
	var h causeHeader
	rest := bytes.NewBuffer(data)
	if binary.Read(rest, binary.BigEndian, &h) != nil {
		return nil, fmt.Errorf("%w: %d bytes are too few for a cause", ErrProtocol, len(data))
	}
	cause = &fault.Portable{Text: rest.String(), Classes: h.Classes}
	switch {
	case h.IsAbort:
		cause = &fault.Abort{Code: int(h.Code)}
	case h.IsLost:
		cause = &fault.Lost{Process: int(h.Process), Err: cause}
	}
	if h.HasRank {
		cause = &fault.Rank{Rank: int(h.Rank), Err: cause}
	}
	return cause, nil
}
