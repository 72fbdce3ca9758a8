// Package docs tests the manual against the code.
package docs

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	root = os.DirFS("..")

	goBlock     = regexp.MustCompile("(?s)```go\n(.*?)```")
	anyCode     = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^):]*)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// read returns the files that match any of the patterns, by name.
func read(t *testing.T, patterns ...string) map[string]string {
	files := make(map[string]string)
	for _, pattern := range patterns {
		names, err := fs.Glob(root, pattern)
		require.NoError(t, err)
		require.NotEmpty(t, names, pattern)
		for _, name := range names {
			text, err := fs.ReadFile(root, name)
			require.NoError(t, err)
			files[name] = string(text)
		}
	}
	return files
}

func pages(t *testing.T) map[string]string { return read(t, "README.md", "CHANGELOG.md", "docs/*.md") }

func words(code string) string { return strings.Join(strings.Fields(code), " ") }

func TestCodeComesFromTheExamples(t *testing.T) {
	var sources []string
	for _, source := range read(t, "examples/*/*.go", "mpi/*example_test.go", "mpi/*/*example_test.go", "collectives/*.go") {
		sources = append(sources, words(source))
	}
	for name, page := range pages(t) {
		for _, block := range goBlock.FindAllStringSubmatch(page, -1) {
			if !slices.ContainsFunc(sources, func(s string) bool { return strings.Contains(s, words(block[1])) }) {
				t.Errorf("%s has code that no example has:\n%s", name, block[1])
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := pages(t)
	for name, page := range pages {
		for _, match := range link.FindAllStringSubmatch(anyCode.ReplaceAllString(page, ""), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			_, err := fs.Stat(root, target)
			if err != nil || anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to %s, which does not exist", name, match[1])
			}
		}
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestReadmeListsEveryPage(t *testing.T) {
	pages := pages(t)
	for name := range read(t, "docs/*.md") {
		require.Contains(t, pages["README.md"], "("+name+")")
	}
}
