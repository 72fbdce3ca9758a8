package inet

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func newEngine() (engine, error) { return newReactor() }

// linkSpeed returns an interface's speed in Mbit/s, or 0. A driver that does not
// know it gives -1 or an error.
func linkSpeed(name string) int { return max(attribute(name, "speed"), 0) }

// hasCarrier does not rely on FlagRunning, which the kernel sets up to a second
// after the carrier comes: long enough for a job to start in a new container.
func hasCarrier(i net.Interface) bool {
	return i.Flags&net.FlagRunning != 0 || attribute(i.Name, "carrier") == 1
}

// attribute returns a number from an interface's directory in sysfs, or 0.
func attribute(device, name string) int {
	text, err := os.ReadFile(filepath.Join("/sys/class/net", device, name))
	if err != nil {
		return 0
	}
	n, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
