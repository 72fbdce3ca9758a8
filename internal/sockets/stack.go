package sockets

import "os"

// Stack names the running kernel and this process's network namespace. Processes that get the
// same name share their addresses. It fails on other systems than Linux.
func Stack() (string, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", err
	}
	namespace, err := os.Readlink("/proc/self/ns/net")
	return string(boot) + namespace, err
}
