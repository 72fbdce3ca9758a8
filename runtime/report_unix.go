//go:build unix

package runtime

import (
	"os"
	"syscall"
)

var reportSignal os.Signal = syscall.SIGUSR1
