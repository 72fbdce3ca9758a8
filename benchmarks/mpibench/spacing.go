package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mpigo/mpigo/mpi"
)

// A spacing spreads a message over its buffer, in runs of bytes that begin a stride apart. The zero value leaves no gaps.
type spacing struct{ stride, run int }

// defaultSpacing takes every other float64.
var defaultSpacing = spacing{2 * floatSize, floatSize}

// parseSpacing reads the value of OSU's -D.
func parseSpacing(text string) (s spacing, err error) {
	fields := strings.Split(text, ":")
	if len(fields) != 3 || fields[0] != "vect" {
		return s, errors.New("not vect:STRIDE:BLOCK, such as vect:16:8")
	}
	if s.stride, err = parseSize(fields[1]); err != nil {
		return s, err
	}
	if s.run, err = parseSize(fields[2]); err == nil && (s.run < 1 || s.run > s.stride) {
		err = errors.New("the block is not from 1 byte to the stride")
	}
	return s, err
}

func (s spacing) String() string { return fmt.Sprintf("vect:%d:%d", s.stride, s.run) }

// span returns the size of the buffer that a message takes.
func (s spacing) span(size int) int {
	if s == (spacing{}) {
		return size
	}
	return size / s.run * s.stride
}

// size is the inverse of span.
func (s spacing) size(span int) int {
	if s == (spacing{}) {
		return span
	}
	return span / s.stride * s.run
}

// at returns the index in the buffer of the message's i'th byte.
func (s spacing) at(i int) int {
	if s == (spacing{}) {
		return i
	}
	return i/s.run*s.stride + i%s.run
}

func (s spacing) view(buffer []byte) mpi.View[byte] {
	return mpi.Strided(buffer, len(buffer)/s.stride, s.run, s.stride)
}
