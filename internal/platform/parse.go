package platform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/internal/suggest"
	"github.com/mpigo/mpigo/internal/textfile"
)

// MaxFile is the greatest size of a platform file, in bytes.
const MaxFile = 1 << 20

// ReadFile reads and parses a platform file.
func ReadFile(path string) (Platform, error) {
	text, err := textfile.Read(path, MaxFile)
	if err != nil {
		return Platform{}, err
	}
	return Parse(path, text)
}

// Parse reads a platform file: lines of the form "key = value", and # comments.
// The result is valid. An error is of class fault.ErrArg and begins with name
// and the line.
func Parse(name string, text []byte) (Platform, error) {
	if len(text) > MaxFile {
		return refuse("%s: a platform file has at most %d MiB", name, MaxFile>>20)
	}
	lines, err := textfile.Lines(string(text))
	if err != nil {
		return refuse("%s: %v", name, err)
	}
	var settings []setting
	for number, line := range lines {
		settings = append(settings, setting{fmt.Sprintf("%s:%d: ", name, number), line})
	}
	if len(settings) == 0 {
		return refuse("%s: the file sets nothing; a line is KEY = VALUE, as in \"latency = 10us\"", name)
	}
	return build(settings)
}

// ParseList reads the settings of a platform file from one argument, such as
// "latency=10us,bandwidth=1GB/s". An empty text is the zero Platform.
func ParseList(text string) (Platform, error) {
	var settings []setting
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			settings = append(settings, setting{text: item})
		}
	}
	return build(settings)
}

// String returns the fields that are set, which ParseList reads back exactly.
func (p Platform) String() string {
	var items []string
	for _, f := range p.fields() {
		if !f.value.isZero() {
			items = append(items, f.key+"="+f.value.String())
		}
	}
	return strings.Join(items, ",")
}

// A setting is a "key = value", and the place that begins an error about it.
type setting struct{ place, text string }

func build(settings []setting) (Platform, error) {
	var p Platform
	fields := p.fields()
	var keys []string
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	given := map[string]setting{}
	for _, s := range settings {
		key, text, found := strings.Cut(s.text, "=")
		if !found {
			return refuse("%s%.80q is not KEY=VALUE, as in \"latency=10us\"", s.place, s.text)
		}
		key, text = strings.ToLower(strings.TrimSpace(key)), strings.Trim(strings.TrimSpace(text), `"'`)
		i := slices.Index(keys, key)
		if i < 0 {
			return refuse("%sunknown key %.80q%s", s.place, key, hint(key, keys))
		}
		if earlier, repeated := given[key]; repeated {
			return refuse("%s%s is given twice, first as %.80q", s.place, key, earlier.text)
		}
		given[key] = s
		err := fields[i].value.set(text)
		if err == nil {
			err = fields[i].value.check()
		}
		if err != nil {
			return refuse("%s%s is %.80q: %v", s.place, key, text, err)
		}
	}
	if f, found := p.uplinkWithoutSwitches(); found {
		return refuse("%s%s is set, but without hosts_per_switch there are no uplinks", given[f.key].place, f.key)
	}
	return p, nil
}

// hint names the key that was probably meant, or else all of them.
func hint(typed string, keys []string) string {
	if hint := suggest.Hint(typed, keys); hint != "" {
		return hint
	}
	return "; the keys are " + strings.Join(keys, ", ")
}

func refuse(format string, args ...any) (Platform, error) {
	return Platform{}, fault.Classify(fmt.Sprintf(format, args...), fault.ErrArg)
}
