//go:build !linux

package progress

// CanShareCores says whether ranks can poll on cores that they share with other processes.
const CanShareCores = false

func yieldCore() {}
