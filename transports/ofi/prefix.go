//go:build ofi && linux && cgo

package ofi

import (
	"encoding/binary"
	"errors"

	"github.com/mpigo/mpigo/transports/internal/rdma"
)

// A message starts with the token of its link, and its number there. The receiver has drawn the token
// and told it only in its greeting. Greetings have the token 0.
const prefixSize = 16

func putPrefix(b []byte, token, number uint64) {
	binary.LittleEndian.PutUint64(b, token)
	binary.LittleEndian.PutUint64(b[8:], number)
}

func parsePrefix(b []byte) (token, number uint64) {
	if len(b) < prefixSize {
		return 0, 0
	}
	return binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])
}

var errGap = errors.New("a message has been lost")

// A sequence puts the completions of one peer's messages in order.
type sequence struct {
	next  uint64
	early map[uint64]rdma.Completion
}

// add appends to ready what c makes due.
func (s *sequence) add(ready []rdma.Completion, number uint64, c rdma.Completion) []rdma.Completion {
	if _, twice := s.early[number]; twice || number-s.next > rdma.MaxLinkReceives {
		c.Err = errGap
		return append(ready, c)
	}
	if number != s.next {
		if s.early == nil {
			s.early = make(map[uint64]rdma.Completion)
		}
		s.early[number] = c
		return ready
	}
	for due := true; due; c, due = s.early[s.next] {
		delete(s.early, s.next)
		ready = append(ready, c)
		s.next++
	}
	return ready
}

// abandon appends to ready those that wait, as being from nobody.
func (s *sequence) abandon(ready []rdma.Completion) []rdma.Completion {
	for _, c := range s.early {
		ready = append(ready, rdma.Completion{ID: c.ID})
	}
	s.early = nil
	return ready
}
