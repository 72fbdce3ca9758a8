package main

import (
	stdflag "flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/params"
)

func TestEachNameHasOneRow(t *testing.T) {
	seen := make(map[string]bool)
	for _, f := range flags {
		for column, names := range map[string][]string{"flag": f.names, "variable": f.variables, "MCA name": f.mca} {
			for _, name := range names {
				key := column + " " + undashed(name)
				if seen[key] {
					t.Errorf("the %s is in two rows", key)
				}
				seen[key] = true
			}
		}
	}
}

func TestRowsAreComplete(t *testing.T) {
	for _, f := range flags {
		row := slices.Concat(f.names, f.variables, f.mca)
		require.NotEmpty(t, row)
		require.NotEmpty(t, f.help, row)
		if len(f.variables)+len(f.mca) > 0 {
			require.LessOrEqual(t, len(strings.Fields(f.values)), 1, "%v: a variable has one value", row)
		}
		for _, name := range f.yieldsTo {
			_, err := lookUp(name)
			require.NoError(t, err, row)
		}
	}
}

// A row's MCA name would hide a parameter of ours from --mca.
func TestOurParametersReachTheirTable(t *testing.T) {
	for _, p := range params.Table {
		given, _, err := scanFlags([]string{"--mca", p.Name, "value"})
		require.NoError(t, err)
		require.True(t, given[0].named("--mca"), p.Name)
	}
}

func TestNoUseOfAnIgnoredOrRefusedRowIsSilent(t *testing.T) {
	for _, f := range flags {
		if f.treatment == honoured {
			continue
		}
		var lines []string
		for _, name := range f.names {
			lines = append(lines, "mpirun "+name+strings.Repeat(" 1", len(strings.Fields(f.values)))+" p")
		}
		for _, name := range f.variables {
			lines = append(lines, name+"=1 mpirun p")
		}
		for _, name := range f.mca {
			lines = append(lines, "mpirun --mca "+name+" 1 p", "OMPI_MCA_"+name+"=1 mpirun p")
		}
		for _, line := range lines {
			o, err := parseShellLine(strings.ReplaceAll(line, "*", "some_tuning_knob"))
			if f.treatment == refused {
				require.ErrorContains(t, err, f.help, line)
				continue
			}
			require.NoError(t, err, line)
			require.Len(t, o.preface(), 1, line)
			require.Contains(t, o.preface()[0], f.help, line)
		}
	}
}

func TestHelpNamesOnlyFlagsThatAreHonoured(t *testing.T) {
	described, _, _ := strings.Cut(help, "Examples:")
	for _, match := range regexp.MustCompile(`\s(--?[a-zA-Z][\w-]*)`).FindAllStringSubmatch(described, -1) {
		f, err := lookUp(match[1])
		require.NoError(t, err)
		require.Equal(t, honoured, f.treatment, match[1])
	}
}

var updateReference = stdflag.Bool("update", false, "rewrite the tables in docs/flags.md")

func TestReferencePageHasTheTable(t *testing.T) {
	const path, heading = "../../docs/flags.md", "## Programs and the job\n"
	var tables strings.Builder
	for _, section := range []struct {
		title, last string
		rows        []flag
		treatment   treatment
	}{
		{"Programs and the job", "meaning", generalFlags, honoured},
		{"Environment", "meaning", environmentFlags, honoured},
		{"Parameters", "meaning", parameterFlags, honoured},
		{"Hosts and placement", "meaning", placementFlags, honoured},
		{"Input, output and signals", "meaning", processFlags, honoured},
		{"Reaching other hosts", "meaning", remoteFlags, honoured},
		{"Accepted without a notice", "meaning", foreignFlags, honoured},
		{"Ignored with a notice", "why", flags, ignored},
		{"Refused", "what to do", flags, refused},
	} {
		fmt.Fprintf(&tables, "\n## %s\n\n| flags | variables and MCA names | %s |\n| --- | --- | --- |\n", section.title, section.last)
		for _, f := range section.rows {
			if f.treatment == section.treatment {
				tables.WriteString(f.markdown())
			}
		}
	}
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), "\n"+heading)
	if *updateReference {
		require.NoError(t, os.WriteFile(path, []byte(before+tables.String()), 0o644))
		return
	}
	require.Equal(t, tables.String(), "\n"+heading+rest, "run go test ./cmd/mpirun-go -run ReferencePage -update")
}

func (f *flag) markdown() string {
	code := func(names []string) string {
		if len(names) == 0 {
			return ""
		}
		return "`" + strings.Join(names, "`, `") + "`"
	}
	names := slices.Clone(f.names)
	if len(names) > 0 && f.values != "" {
		names[0] += " " + f.values
	}
	settings := slices.Clone(f.variables)
	for _, name := range f.mca {
		framework, isPattern := strings.CutSuffix(name, "_*")
		switch {
		case slices.Contains(f.mca, name+"_*"):
			settings = append(settings, name+"[_*]")
		case !isPattern || !slices.Contains(f.mca, framework):
			settings = append(settings, name)
		}
	}
	cells := []string{code(names), code(settings), f.help}
	if f.local {
		cells[0] += " †"
	}
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}
