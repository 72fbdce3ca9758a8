// Package npy reads and writes the header of NumPy's .npy format, which numpy.lib.format defines.
//
// A file has a magic string, a version, the length of the header's text, that text, and then the
// elements. The text is a Python dictionary with the keys descr, fortran_order and shape.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	magic = "\x93NUMPY"
	// The elements begin at a multiple of alignment, so that NumPy can map them.
	alignment = 64
	// maxText bounds what a damaged length can make Read allocate. That of an array of numbers has about 128 bytes.
	maxText = 1 << 20
	// MaxDims is the most dimensions that an array can have in NumPy 2.
	MaxDims = 64
)

// ErrFormat says that a file is no .npy file.
var ErrFormat = errors.New("not a .npy file")

// A Header describes the array of a file.
type Header struct {
	Type    Type
	Fortran bool // the first index changes fastest
	Shape   []int
}

// Encode returns the bytes that come before the elements, in version 1 of the format. The shape has at most MaxDims extents.
func (h *Header) Encode() []byte {
	order := "False"
	if h.Fortran {
		order = "True"
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", h.Type, order, tuple(h.Shape))
	prefix := []byte(magic + "\x01\x00")
	text += strings.Repeat(" ", -(len(prefix)+2+len(text)+1)&(alignment-1)) + "\n"
	return append(binary.LittleEndian.AppendUint16(prefix, uint16(len(text))), text...)
}

// tuple returns a shape as Python writes it.
func tuple(shape []int) string {
	if len(shape) == 1 {
		return "(" + strconv.Itoa(shape[0]) + ",)"
	}
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ") + ")"
}

// Read returns the header of a file of size bytes, and the offset of the elements. A file that lacks
// some of its header, or some of an array of numbers, gives io.ErrUnexpectedEOF.
func Read(file io.ReaderAt, size int64) (h Header, offset int64, err error) {
	r := io.NewSectionReader(file, 0, size)
	text, err := readText(r)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("%w: the file ends within its header, after %d bytes", io.ErrUnexpectedEOF, size)
	}
	if err != nil {
		return Header{}, 0, err
	}
	h, err = parseHeader(text)
	if err != nil {
		return Header{}, 0, fmt.Errorf("%w: %w", ErrFormat, err)
	}
	offset, _ = r.Seek(0, io.SeekCurrent) // which cannot fail
	switch need, fits := h.bytes(); {
	case !fits:
		return Header{}, 0, fmt.Errorf("%w: the shape %s is too large for any file", ErrFormat, tuple(h.Shape))
	case need > size-offset:
		return Header{}, 0, fmt.Errorf("%w: the file has %d bytes after its header, and %s of shape %s takes %d",
			io.ErrUnexpectedEOF, size-offset, h.Type.Name(), tuple(h.Shape), need)
	}
	return h, offset, nil
}

func readText(r io.Reader) (string, error) {
	var prefix [len(magic) + 2]byte
	n, err := io.ReadFull(r, prefix[:])
	if start := prefix[:min(n, len(magic))]; !bytes.HasPrefix([]byte(magic), start) {
		return "", fmt.Errorf("%w: it begins with %q, not %q", ErrFormat, start, magic)
	} else if err != nil {
		return "", err
	}
	major, minor := prefix[len(magic)], prefix[len(magic)+1]
	if major < 1 || major > 3 || minor != 0 {
		return "", fmt.Errorf("%w of version 1.0, 2.0 or 3.0: it has version %d.%d", ErrFormat, major, minor)
	}
	var field [4]byte // of which version 1 has two
	if _, err := io.ReadFull(r, field[:2*min(major, 2)]); err != nil {
		return "", err
	}
	length := binary.LittleEndian.Uint32(field[:])
	if length > maxText {
		return "", fmt.Errorf("%w: its header has %d bytes, and the limit is %d", ErrFormat, length, maxText)
	}
	text := make([]byte, length)
	_, err = io.ReadFull(r, text)
	return string(text), err
}

// bytes returns the size of the elements, or 0 if they are not numbers, and reports whether an int can count them.
func (h *Header) bytes() (size int64, fits bool) {
	if slices.Contains(h.Shape, 0) {
		return 0, true
	}
	element, length := h.Type.Size(), 1
	for _, extent := range h.Shape {
		if extent > math.MaxInt/max(element, 1)/length {
			return 0, false
		}
		length *= extent
	}
	return int64(length * element), true
}
