package tcp

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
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

// stopPacing chooses Reno, which every kernel has, for a socket that has yet to
// connect or listen. Loopback has no congestion, and the system's choice may be
// BBR, which spaces packets out with timers.
func stopPacing(fd uintptr) {
	_ = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno") // only speed is at stake
}
