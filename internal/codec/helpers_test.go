package codec

import (
	"encoding/gob"
	"errors"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type (
	node struct {
		Value       int
		Left, Right *node
	}
	tree struct {
		Kids  []tree
		Index map[string]*tree
	}
	cons    struct{ Head, Tail any }
	celsius float32
	set     map[string]bool

	// words has a marshaller with pointer receivers, and sealed one with a value receiver.
	words  struct{ list []string }
	sealed struct{ text string }

	// fragile does not survive its zero value.
	fragile struct{ n *byte }
	failing struct{ S string }
)

var errFailing = errors.New("failing on purpose")

func (w *words) GobEncode() ([]byte, error) { return []byte(strings.Join(w.list, " ")), nil }

func (w *words) GobDecode(b []byte) error {
	w.list = append(w.list, strings.Fields(string(b))...)
	return nil
}

func (s sealed) String() string                 { return s.text }
func (s sealed) MarshalBinary() ([]byte, error) { return []byte(s.text), nil }

func (s *sealed) UnmarshalBinary(b []byte) error {
	s.text = string(b)
	return nil
}

func (f fragile) GobEncode() ([]byte, error) { return []byte{*f.n}, nil }

func (f *fragile) GobDecode(b []byte) error {
	f.n = &b[0]
	return nil
}

func (failing) MarshalBinary() ([]byte, error) { return nil, errFailing }
func (*failing) UnmarshalBinary([]byte) error  { return errFailing }

func init() {
	for _, v := range []any{&node{}, tree{}, cons{}, celsius(0), set{}, &words{}, sealed{}} {
		gob.Register(v)
	}
}

func encode[T any](v T) ([]byte, error) {
	return For(reflect.TypeFor[T]()).Encode(reflect.ValueOf(&v))
}

func decode[T any](message []byte) (v T, err error) {
	err = For(reflect.TypeFor[T]()).Decode(message, reflect.ValueOf(&v))
	return v, err
}

func encoded[T any](t testing.TB, v T) []byte {
	t.Helper()
	message, err := encode(v)
	require.NoError(t, err)
	return message
}

// received returns what a receiver with the type To makes of v.
func received[To, From any](t testing.TB, v From) To {
	t.Helper()
	require.Equal(t, For(reflect.TypeFor[From]()).Shape(), For(reflect.TypeFor[To]()).Shape())
	message := encoded(t, v)
	got, err := decode[To](message)
	require.NoError(t, err)
	clear(message) // the copy must not depend on it
	return got
}

// exact returns the copy of v, which must be like it in every way.
func exact[T any](t testing.TB, v T) T {
	t.Helper()
	got := received[T](t, v)
	require.True(t, reflect.DeepEqual(v, got), "%T: the copy is not DeepEqual", v)
	compare(t, reflect.ValueOf(&v).Elem(), reflect.ValueOf(&got).Elem(), true)
	return got
}

// allocated returns how many bytes f allocates.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func refused[T any](t *testing.T, v T, words ...string) {
	t.Helper()
	_, err := encode(v)
	for _, word := range words {
		require.ErrorContains(t, err, word)
	}
}
