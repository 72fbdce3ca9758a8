package params

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mpigo/mpigo/internal/suggest"
)

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

func parseChoice[T ~string](text string, choices ...T) (T, error) {
	if slices.Contains(choices, T(text)) {
		return T(text), nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	last := len(names) - 1
	return "", fmt.Errorf("not %s or %s; did you mean %q?", strings.Join(names[:last], ", "), names[last], suggest.Nearest(text, names))
}

// parseSwitch reports whether text is yes rather than off. Any boolean stands for one of the two.
func parseSwitch(text, yes string) (bool, error) {
	if on, err := ParseBool(text); err == nil {
		return on, nil
	}
	choice, err := parseChoice(text, yes, "off")
	return choice == yes, err
}

// ParseBool reads a boolean as Open MPI and Hydra write one.
func ParseBool(text string) (bool, error) {
	if n, err := strconv.Atoi(text); err == nil {
		return n != 0, nil
	}
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "on", "enable", "enabled":
		return true, nil
	case "false", "f", "no", "n", "off", "disable", "disabled":
		return false, nil
	}
	return false, errors.New("not a boolean, such as 1, 0, true or false")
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

// ParseDuration reads a duration as Go writes it, or a number of seconds.
func ParseDuration(text string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return 0, errors.New("not a duration, such as 30, 30s or 5m")
	}
	return d, nil
}

func parseTimeout(text string) (time.Duration, error) {
	const least = 100 * time.Millisecond
	d, err := ParseDuration(text)
	if err == nil && d < least {
		err = fmt.Errorf("the least is %v", least)
	}
	return d, err
}

func parseInterfaces(text string) ([]string, error) {
	entries := list(text)
	for _, entry := range entries {
		if _, err := netip.ParsePrefix(entry); err != nil && strings.Contains(entry, "/") {
			return nil, fmt.Errorf("%q is not a CIDR block, such as 10.0.0.0/8", entry)
		}
		if _, err := netip.ParseAddr(entry); err == nil {
			return nil, fmt.Errorf("%q is an address; add the length of its prefix, as in 10.0.0.0/8", entry)
		}
	}
	return entries, nil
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
	for i, name := range names {
		names[i] = cmp.Or(openMPITransports[name], name)
	}
	return Selection{names, exclude}, nil
}

// Wants reports whether the selection leaves a transport on.
func (s Selection) Wants(name string) bool { return slices.Contains(s.Names, name) != s.Exclude }

// Demands reports whether the user has asked for a transport by name.
func (s Selection) Demands(name string) bool { return !s.Exclude && s.Wants(name) }
