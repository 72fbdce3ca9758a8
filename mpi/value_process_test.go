//go:build unix

package mpi_test

import (
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/datatype"
)

// The processes of a layout share their caches, gob's registry and their clock.
// These programs share nothing but the file that messageVariable names.
const messageVariable = "MPI_TEST_MESSAGE"

type (
	shipment struct {
		Items        []any
		Now, Foreign time.Time
	}
	kelvin float64
)

// foreignZone is in no tzdata. It has summer time from the end of March.
func foreignZone() (*time.Location, error) {
	const counts = "\x00\x00\x00\x01\x00\x00\x00\x04" // of zones, and of bytes in their names
	return time.LoadLocationFromTZData("Nowhere/Land",
		[]byte("TZif"+strings.Repeat("\x00", 32)+counts+"\x00\x00\x0e\x10\x00\x00WIN\x00\nWIN-1SUM,M3.5.0,M10.5.0\n"))
}

func writeShipment() error {
	gob.Register(kelvin(0))
	zone, err := foreignZone()
	if err != nil {
		return err
	}
	m, err := datatype.Encode(datatype.For[shipment](), &shipment{
		[]any{kelvin(3), &registered{1}, fickle{"a"}, (*fickle)(nil), map[string][1]struct{ K kelvin }{}},
		time.Now(), time.Date(2020, 1, 1, 12, 0, 0, 0, zone),
	})
	if err != nil {
		return err
	}
	return os.WriteFile(os.Getenv(messageVariable), m.Bytes, 0o600)
}

func readShipment() error {
	message, err := os.ReadFile(os.Getenv(messageVariable))
	if err != nil {
		return err
	}
	var s shipment
	t := datatype.For[shipment]()
	fmt.Println(datatype.Decode(t, message, t.Value, &s))
	gob.Register(kelvin(0))
	if err := datatype.Decode(t, message, t.Value, &s); err != nil {
		return err
	}
	for _, item := range s.Items {
		fmt.Printf("%T %v\n", item, item)
	}
	fmt.Println(s.Foreign.Location(), s.Foreign.AddDate(0, 6, 0))
	fmt.Println(s.Now.Format("MST -0700"), "local:", s.Now.Location() == time.Local, "monotonic:", strings.Contains(s.Now.String(), "m="))
	return nil
}

func init() {
	programs["write shipment"] = func() { fmt.Println(writeShipment()) }
	programs["read shipment"] = func() { fmt.Println(readShipment()) }
}

func TestValuesReachAnotherOSProcess(t *testing.T) {
	file := messageVariable + "=" + filepath.Join(t.TempDir(), "message")
	stdout, stderr, _ := child(t, nil, programVariable+"=write shipment", file, "TZ=Asia/Tokyo")
	require.Equal(t, "<nil>\n", stdout, stderr)
	for zone, local := range map[string]bool{"Asia/Tokyo": true, "Europe/Berlin": false} {
		stdout, stderr, _ = child(t, nil, programVariable+"=read shipment", file, "TZ="+zone)
		before, after, _ := strings.Cut(stdout, "\n")
		require.Regexp(t, "^wrong type.*kelvin.*call gob.Register", before, stderr)
		require.Equal(t, fmt.Sprintf(`mpi_test.kelvin 3
*mpi_test.registered &{1}
mpi_test.fickle {a}
*mpi_test.fickle <nil>
map[string][1]struct { K mpi_test.kelvin } map[]
Nowhere/Land 2020-07-01 12:00:00 +0200 SUM
JST +0900 local: %v monotonic: false
<nil>
`, local), after, stderr)
	}
}
