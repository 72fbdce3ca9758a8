package tcp

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func newEngine() (engine, error) { return newReactor() }

// networkStack names the running kernel and this process's network namespace.
func networkStack() (string, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", err
	}
	namespace, err := os.Readlink("/proc/self/ns/net")
	return string(boot) + namespace, err
}

// linkSpeed returns an interface's speed in Mbit/s, or 0. A driver that does not
// know it gives -1 or an error.
func linkSpeed(name string) int {
	text, err := os.ReadFile(filepath.Join("/sys/class/net", name, "speed"))
	if err != nil {
		return 0
	}
	speed, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 32)
	if err != nil {
		return 0
	}
	return max(int(speed), 0)
}
