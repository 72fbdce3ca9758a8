package params

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/internal/suggest"
)

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// parseSwitch reports whether text is yes rather than no.
func parseSwitch(text, yes, no string) (bool, error) {
	if text != yes && text != no {
		return false, fmt.Errorf("not %s or %s; did you mean %q?", yes, no, suggest.Nearest(text, []string{yes, no}))
	}
	return text == yes, nil
}

var unitShifts = map[string]int{
	"": 0, "b": 0, "k": 10, "kb": 10, "kib": 10, "m": 20, "mb": 20, "mib": 20, "g": 30, "gb": 30, "gib": 30,
}

func parseBytes(text string, most int64) (int64, error) {
	unit := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(text, unit), 10, 64)
	shift, known := unitShifts[strings.ToLower(strings.TrimSpace(unit))]
	switch {
	case !known || errors.Is(err, strconv.ErrSyntax):
		return 0, errors.New("not a whole number of bytes, such as 4096, 4KiB or 64MiB")
	case err != nil || n > most>>shift:
		return 0, fmt.Errorf("the limit is %dGiB", most>>30)
	}
	return n << shift, nil
}

// A Selection is the value of the parameter "transports".
type Selection struct {
	Names   []string
	Exclude bool // the names are those to leave out
}

func parseSelection(text string) (Selection, error) {
	if text == "auto" {
		return Selection{Exclude: true}, nil
	}
	text, exclude := strings.CutPrefix(text, "^")
	names := list(text)
	switch {
	case len(names) == 0:
		return Selection{}, errors.New("it names no transport")
	case strings.Contains(text, "^"):
		return Selection{}, errors.New("^ goes once, before the whole list")
	}
	return Selection{names, exclude}, nil
}

// Wants reports whether the selection leaves a transport on.
func (s Selection) Wants(name string) bool { return slices.Contains(s.Names, name) != s.Exclude }

// Demands reports whether the user has asked for a transport by name.
func (s Selection) Demands(name string) bool { return !s.Exclude && s.Wants(name) }
