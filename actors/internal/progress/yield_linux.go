package progress

import "golang.org/x/sys/unix"

// CanShareCores says whether ranks can poll on cores that they share with other processes.
const CanShareCores = true

// yieldCore lets another thread have the core. It is raw so that the scheduler
// does not start one more thread meanwhile.
func yieldCore() { _, _ = unix.RawSyscallNoError(unix.SYS_SCHED_YIELD, 0, 0, 0) }
