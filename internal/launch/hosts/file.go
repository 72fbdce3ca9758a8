package hosts

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/mpigo/mpigo/internal/suggest"
	"github.com/mpigo/mpigo/internal/textfile"
)

const maxFile = 16 << 20

// ReadFile reads a hostfile in Open MPI's dialect or Hydra's.
func ReadFile(path string) ([]Host, error) {
	text, err := textfile.Read(path, maxFile)
	if err != nil {
		return nil, err
	}
	if len(text) > maxFile {
		return nil, fmt.Errorf("%s: a hostfile has at most %d MiB", path, maxFile>>20)
	}
	return parseFile(path, string(text))
}

func parseFile(path, saved string) ([]Host, error) {
	lines, err := textfile.Lines(saved)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var r roster
	equals := regexp.MustCompile(`\s*=\s*`)
	for number, line := range lines {
		h, err := parseLine(strings.Fields(equals.ReplaceAllString(line, "=")))
		if err == nil {
			err = r.add(h)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	hosts, err := r.usable()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return hosts, nil
}

func parseLine(words []string) (Host, error) {
	h, err := parseHost(words[0])
	if err != nil {
		return h, err
	}
	for _, word := range words[1:] {
		key, value, found := strings.Cut(word, "=")
		if !found {
			return h, fmt.Errorf("%.80q is not KEY=VALUE; a line has one host, as in \"%s slots=4\"", word, h.Name)
		}
		if err := h.set(strings.ToLower(key), value); err != nil {
			return h, err
		}
	}
	if h.Max > 0 && !h.Stated {
		h.Slots, h.Stated = h.Max, true
	}
	if h.Max > 0 && h.Slots > h.Max {
		return h, fmt.Errorf("%s has %d slots, which is more than its max_slots of %d", h.Name, h.Slots, h.Max)
	}
	return h, nil
}

func (h *Host) set(key, value string) (err error) {
	switch key {
	case "slots", "count", "cpu":
		if h.Stated {
			return fmt.Errorf("the slots of %s are given twice", h.Name)
		}
		h.Stated = true
		h.Slots, err = parseSlots(value)
	case "max_slots", "max-slots":
		h.Max, err = parseSlots(value)
		if err == nil && h.Max == 0 {
			err = errors.New("max_slots is at least 1; slots=0 leaves a host out")
		}
	case "user", "username":
		if !isWord(value) {
			return notAName(value, "user")
		}
		if h.User != "" {
			return fmt.Errorf("the user of %s is given twice", h.Name)
		}
		h.User = value
	case "port":
		err = errors.New("port= is not supported; set the host's Port in ~/.ssh/config")
	case "ifhn":
		err = errors.New("ifhn= is not supported; choose the network with --mca tcp_if_include")
	case "binding":
		err = errors.New("binding= is not supported; use --bind-to")
	default:
		err = fmt.Errorf("%.80q is not slots, max_slots or user%s", key, suggest.Hint(key, []string{"slots", "max_slots", "user"}))
	}
	return err
}
