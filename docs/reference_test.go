package docs

import (
	"flag"
	"fmt"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/platform"
)

var (
	update = flag.Bool("update", false, "rewrite the tables of errors and operators")

	codeSpan     = regexp.MustCompile("`([^`]*)`")
	exportedName = regexp.MustCompile(`(\w+\.)?\b([A-Z]\w*)`)
)

// cutTable splits a page around the rows of the table that has the given header.
func cutTable(t *testing.T, page, header string) (before, rows, after string) {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	head := header + "\n" + strings.Repeat("| --- ", strings.Count(header, "|")-1) + "|\n"
	before, after, found := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), head)
	require.True(t, found, "%s has no table %s", page, header)
	for line := range strings.Lines(after) {
		if !strings.HasPrefix(line, "|") {
			break
		}
		rows += line
	}
	return before + head, rows, after[len(rows):]
}

// requireTable compares a table with the rows that the code gives, or under -update rewrites it.
func requireTable(t *testing.T, page, header, want string) {
	before, rows, after := cutTable(t, page, header)
	if *update {
		require.NoError(t, os.WriteFile(page, []byte(before+want+after), 0o644))
		return
	}
	require.Equal(t, want, rows, "run go test ./docs -update")
}

// spansInColumn returns the code spans in one column of a table, row by row. Columns count from 1.
func spansInColumn(t *testing.T, page, header string, column int) (spans [][]string) {
	_, rows, _ := cutTable(t, page, header)
	for row := range strings.Lines(rows) {
		var inCell []string
		for _, match := range codeSpan.FindAllStringSubmatch(strings.Split(row, "|")[column], -1) {
			inCell = append(inCell, match[1])
		}
		spans = append(spans, inCell)
	}
	return spans
}

func parse(t *testing.T, patterns ...string) (files []*ast.File) {
	for name, source := range read(t, patterns...) {
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ParseComments)
		require.NoError(t, err)
		files = append(files, file)
	}
	return files
}

func TestTableOfErrors(t *testing.T) {
	var rows string
	for node := range ast.Preorder(parse(t, "mpi/errors.go")[0]) {
		if v, ok := node.(*ast.ValueSpec); ok && strings.HasPrefix(v.Names[0].Name, "Err") {
			rows += fmt.Sprintf("| `%s` | %s |\n", v.Names[0], words(v.Comment.Text()))
		}
	}
	requireTable(t, "programming.md", "| class | meaning |", rows)
}

func TestTableOfOperators(t *testing.T) {
	elements := map[string]string{ // by the signature after the operator's name
		"[T Number]() Reduction[T]":    "integers, floats and complex numbers",
		"[T Real]() Reduction[T]":      "integers and floats",
		"[T ~bool]() Reduction[T]":     "booleans",
		"[T Integer]() Reduction[T]":   "integers",
		"[T Real]() Reduction[Loc[T]]": "`Loc`, a number with an index",
	}
	var signatures []string
	names := make(map[string][]string)
	operator := regexp.MustCompile(`(?m)^func ([A-Z]\w*)(\[.*?\]\(\) Reduction\S*)`)
	for _, match := range operator.FindAllStringSubmatch(read(t, "mpi/op.go")["mpi/op.go"], -1) {
		if names[match[2]] == nil {
			signatures = append(signatures, match[2])
		}
		names[match[2]] = append(names[match[2]], "`"+match[1]+"`")
	}
	var rows string
	for _, signature := range signatures {
		require.Contains(t, elements, signature)
		rows += fmt.Sprintf("| %s | %s |\n", strings.Join(names[signature], ", "), elements[signature])
	}
	requireTable(t, "collectives.md", "| operators | element types |", rows)
}

func TestTableOfPlatformKeys(t *testing.T) {
	var everything platform.Platform
	for _, field := range reflect.ValueOf(&everything).Elem().Fields() {
		field.Set(reflect.ValueOf(2).Convert(field.Type()))
	}
	var keys []string
	for setting := range strings.SplitSeq(everything.String(), ",") {
		key, _, _ := strings.Cut(setting, "=")
		keys = append(keys, key)
	}
	require.ElementsMatch(t, keys, slices.Concat(spansInColumn(t, "simulation.md", "| key | meaning |", 1)...))
}

const absentHeader = "| absent | substitute | example |"

func TestEquivalentsOfCCallsExist(t *testing.T) {
	declared := make(map[string]bool)
	for _, file := range parse(t, "mpi/*.go", "mpi/mpiio/*.go") {
		if strings.HasSuffix(file.Name.Name, "_test") {
			continue
		}
		for node := range ast.Preorder(file) {
			var names []*ast.Ident
			switch node := node.(type) {
			case *ast.FuncDecl:
				names = append(names, node.Name)
			case *ast.TypeSpec:
				names = append(names, node.Name)
			case *ast.ValueSpec:
				names = node.Names
			case *ast.Field:
				names = node.Names
			}
			for _, name := range names {
				declared[name.Name] = true
			}
		}
	}
	cells := slices.Concat(spansInColumn(t, "from-mpi.md", "| C | Go |", 2), spansInColumn(t, "from-mpi.md", absentHeader, 2))
	for _, span := range slices.Concat(cells...) {
		for _, match := range exportedName.FindAllStringSubmatch(span, -1) {
			if standard := match[1] == "errors." || match[1] == "context."; !standard && !declared[match[2]] {
				t.Errorf("from-mpi.md names %s, which does not exist", match[0])
			}
		}
	}
}

func TestEverySubstituteIsRun(t *testing.T) {
	var checked []string // the examples whose output go test compares
	for _, example := range doc.Examples(parse(t, "mpi/*example_test.go", "mpi/mpiio/*example_test.go")...) {
		if example.Output != "" {
			checked = append(checked, "Example"+example.Name)
		}
	}
	for row, names := range spansInColumn(t, "from-mpi.md", absentHeader, 3) {
		require.Len(t, names, 1, "row %d", row+1)
		if name := names[0]; !slices.Contains(checked, name) && !slices.Contains(checked, "Example_"+name) {
			t.Errorf("from-mpi.md names the example %s, which no test runs", name)
		}
	}
}
