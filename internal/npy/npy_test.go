package npy

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// file returns one of version 2 with the text of a header, and room for a small array.
func file(text string) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte(magic+"\x02\x00"), uint32(len(text))), text+strings.Repeat("\x00", 100)...)
}

func read(data []byte) (Header, int64, error) { return Read(bytes.NewReader(data), int64(len(data))) }

func TestHeadersOfOtherWritersAreRead(t *testing.T) {
	for text, want := range map[string]Header{
		"{'descr': '<f8', 'fortran_order': False, 'shape': (2L, 3L), }  \n": {"<f8", false, []int{2, 3}},
		`{"shape":(4,),"fortran_order":True,"descr":"|u1"}`:                 {"|u1", true, []int{4}},
		" {\n'descr' : '=i2' ,\t'fortran_order' : False , 'shape' : ( ) }":  {"=i2", false, []int{}},
		`{'descr': [('é]\'', [('x', '<f4', (2,))])], 'fortran_order': False, 'shape': (900,)}`: {
			`[('é]\'', [('x', '<f4', (2,))])]`, false, []int{900},
		},
	} {
		got, offset, err := read(file(text))
		require.NoError(t, err, text)
		require.Equal(t, want, got)
		require.EqualValues(t, 12+len(text), offset)
	}
}

func TestBadHeadersSayWhatIsWrong(t *testing.T) {
	withShape := func(shape string) string {
		return string(file("{'descr': '<f8', 'fortran_order': False, 'shape': " + shape + "}"))
	}
	for data, want := range map[string]string{
		"PK\x03\x04 and so on":                          `begins with "PK\x03\x04 a"`,
		magic + "\x04\x00":                              "it has version 4.0",
		magic + "\x02\x00\xff\xff\xff\xff":              "4294967295 bytes, and the limit",
		string(file("{'descr': '<f8', 'shape': ()}")):   "lacks one of",
		string(file("{'colour': 1}")):                   `not "colour"`,
		string(file("{'fortran_order': 0}")):            "True or False",
		string(file("{'descr': '<f8")):                  "a string",
		string(file("{'descr': [[]")):                   `"]"`,
		withShape("(-1,)"):                              "an extent",
		withShape("(1 2)"):                              `")"`,
		withShape("(99999999999999999999,)"):            "an extent",
		withShape("(4294967296, 4294967296)"):           "too large for any file",
		withShape("(" + strings.Repeat("1,", 65) + ")"): "at most 64 extents",
		withShape("()} x"):                              "its end",
	} {
		_, _, err := read([]byte(data))
		require.ErrorIs(t, err, ErrFormat, "%q", data)
		require.ErrorContains(t, err, want)
	}
}

func TestAFileThatIsCutAnywhereIsAnUnexpectedEOF(t *testing.T) {
	data := append((&Header{Type: "<i2", Shape: []int{3}}).Encode(), make([]byte, 6)...)
	for length := range data {
		_, _, err := read(data[:length])
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, length)
	}
}

func TestNamesOfTypes(t *testing.T) {
	for descr, want := range map[Type]string{
		">f8": "float64", "<f2": "float16", "|i1": "int8", "u4": "uint32", "<c16": "complex128",
		"|b1": `the dtype "|b1"`, "|O": `the dtype "|O"`, "<U8": `the dtype "<U8"`, "<f": `the dtype "<f"`, "": `the dtype ""`,
	} {
		require.Equal(t, want, descr.Name())
	}
}

func FuzzRead(f *testing.F) {
	fixtures, err := filepath.Glob("../../mpi/mpiio/testdata/*.npy")
	require.NoError(f, err)
	require.NotEmpty(f, fixtures)
	for _, name := range fixtures {
		data, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Add([]byte(`{'descr': [('a\'', [("b", '<f4')])], 'fortran_order': True, 'shape': (2L,)}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, data := range [][]byte{input, file(string(input))} {
			h, offset, err := read(data)
			if err != nil || h.Type.Size() == 0 {
				continue
			}
			size, _ := h.bytes()
			require.True(t, size >= 0 && offset+size <= int64(len(data)))
			encoded := h.Encode()
			require.Zero(t, len(encoded)%alignment)
			again, _, err := read(append(encoded, data[offset:]...))
			require.NoError(t, err)
			require.Equal(t, h, again)
		}
	})
}
