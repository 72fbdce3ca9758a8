package oob

import (
	"fmt"

	"github.com/mpigo/mpigo/internal/fault"
)

// maxCauseText is the length at which the text of a cause is cut.
const maxCauseText = 1 << 20

func marshalCause(cause error) []byte { return fault.Marshal(cause, maxCauseText) }

func unmarshalCause(data []byte) (cause, err error) {
	cause, err = fault.Unmarshal(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrProtocol, err)
	}
	return cause, nil
}
