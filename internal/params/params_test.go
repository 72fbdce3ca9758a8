package params

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/fault"
)

func resolve(environ ...string) (*Values, error) { return Resolve(FromEnvironment(environ)) }

func TestValuesAsPeopleWriteThem(t *testing.T) {
	v, err := resolve("MPIGO_EAGER_LIMIT= 8 KiB\r", "MPIGO_UNEXPECTED_LIMIT=1g", "MPIGO_PEER_TIMEOUT=1.5",
		"MPIGO_BTL=self, vader", "MPIGO_CHECK=", "MPIGO_NP=4", "MPIGO_JOB_ANYTHING=1", "PATH=/bin")
	require.NoError(t, err)
	require.Equal(t, 8192, v.EagerLimit)
	require.Equal(t, int64(1<<30), v.UnexpectedLimit)
	require.Equal(t, 1500*time.Millisecond, v.PeerTimeout)
	require.Equal(t, Selection{Names: []string{"self", "shm"}}, v.Transports)
	require.False(t, v.Check)
}

func TestBadSettingsNameTheCause(t *testing.T) {
	for setting, want := range map[string]string{
		"MPIGO_EAGER_LIMT=1":                     `MPIGO_EAGER_LIMT: there is no parameter "eager_limt"; did you mean "eager_limit"?`,
		"MPIGO_EAGER_LIMIT=-1":                   "not a whole number of bytes",
		"MPIGO_EAGER_LIMIT=2GiB":                 "the limit is 1GiB",
		"MPIGO_EAGER_LIMIT=99999999999999999999": "the limit is 1GiB",
		"MPIGO_CHECK=of":                         `check cannot be "of": not on or off`,
		"MPIGO_COLL_ALLREDUCE=rabenseiffner":     `did you mean "rabenseifner"?`,
		"MPIGO_TRANSPORTS=shm,^tcp":              "^ goes once",
		"MPIGO_TCP_IF_INCLUDE=10.0.0.0/33":       "not a CIDR block",
		"MPIGO_TCP_IF_INCLUDE=10.0.0.1":          "add the length of its prefix",
		"MPIGO_PEER_TIMEOUT=0":                   "the least is 100ms",
	} {
		_, err := resolve(setting)
		require.ErrorIs(t, err, fault.ErrArg)
		require.ErrorContains(t, err, want)
	}
	_, err := resolve("MPIGO_TCP_IF_INCLUDE=eth0", "MPIGO_BTL_TCP_IF_EXCLUDE=eth1")
	require.ErrorContains(t, err, "cannot both be set")
}

func TestHashCoversWhatMustAgree(t *testing.T) {
	hash := func(environ ...string) uint64 {
		v, err := resolve(environ...)
		require.NoError(t, err)
		return v.Hash()
	}
	require.Equal(t, hash(), hash("MPIGO_EAGER_LIMIT=auto", "MPIGO_TCP_IF_INCLUDE=eth0"))
	for _, setting := range []string{"MPIGO_EAGER_LIMIT=0", "MPIGO_COLL_BCAST=tree", "MPIGO_CHECK=on", "MPIGO_SBGP=p2p"} {
		require.NotEqual(t, hash(), hash(setting), setting)
	}
}

var update = flag.Bool("update", false, "rewrite the table in docs/parameters.md")

func TestReferencePageHasTheTable(t *testing.T) {
	const path, heading = "../../docs/parameters.md", "| name | values | default | meaning |\n"
	table := heading + "| --- | --- | --- | --- |\n"
	for _, p := range Table {
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", p.Name, p.Type, p.Default, p.Help)
	}
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), heading)
	rows, after, _ := strings.Cut(heading+rest, "\n\n")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(before+table+"\n"+after), 0o644))
		return
	}
	require.Equal(t, table, rows+"\n", "run go test ./internal/params -update")
}
