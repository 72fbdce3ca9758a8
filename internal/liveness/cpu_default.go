//go:build !linux

package liveness

import "time"

func cpuTime(int) time.Duration { return 0 }
