package launch

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLinesAreWholeAndTagged(t *testing.T) {
	var out strings.Builder
	shared := &sink{w: &out}
	a, b := &source{to: shared, tag: "a: "}, &source{to: shared, tag: "b: "}
	for i, text := range []string{"on", "two\n\nthr", "e\nfour", "ee"} {
		[]*source{a, b}[i%2].write([]byte(text))
	}
	a.flush()
	b.flush()
	require.Equal(t, "b: two\nb: \na: one\na: four\nb: three\n", out.String())
}

func TestAnEndlessLineIsNotHeldBack(t *testing.T) {
	var out bytes.Buffer
	shared := &sink{w: &out}
	a, b := &source{to: shared, tag: "a: "}, &source{to: shared, tag: "b: "}
	a.write(make([]byte, maxLine+1))
	require.Len(t, out.Next(2*maxLine), len("a: ")+maxLine+1)
	b.write([]byte("between\n"))
	a.write([]byte("rest\n"))
	require.Equal(t, "\nb: between\na: rest\n", out.String())
}
