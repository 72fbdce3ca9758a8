// Package textfile reads the small files of settings that people write by hand.
package textfile

import (
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file's content, but stops one byte past limit. The caller
// can thus refuse a file that is too long, even an endless one.
func Read(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // it is only read
	return io.ReadAll(io.LimitReader(f, limit+1))
}

// Lines yields each line that is not blank, and its number, without a #
// comment or surrounding space. The text is UTF-8, or UTF-16 with a byte
// order mark, and its lines end in LF, CRLF or CR.
func Lines(saved string) (iter.Seq2[int, string], error) {
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), saved)
	if err != nil {
		return nil, fmt.Errorf("decoding the text: %w", err)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return func(yield func(int, string) bool) {
		for i, line := range strings.Split(text, "\n") {
			line, _, _ = strings.Cut(line, "#")
			if line = strings.TrimSpace(line); line != "" && !yield(i+1, line) {
				return
			}
		}
	}, nil
}
