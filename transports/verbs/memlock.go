//go:build verbs && linux && cgo

package verbs

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mpigo/mpigo/transports/verbs/internal/ibv"
)

// withMemlockAdvice adds the remedy to an error that the limit on locked memory may explain.
func withMemlockAdvice(err error) error {
	var limit unix.Rlimit
	if !errors.Is(err, unix.ENOMEM) && !errors.Is(err, unix.EPERM) ||
		unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limit) != nil || limit.Cur == unix.RLIM_INFINITY {
		return err
	}
	return fmt.Errorf(`%w; locked memory is limited to %d KiB: raise that with "ulimit -l unlimited", `+
		`"memlock" in /etc/security/limits.conf, or systemd's LimitMEMLOCK`, err, limit.Cur>>10)
}

// These are for the whole process, as the limit is.
var (
	copyingNotice sync.Once
	wantingRoom   atomic.Int64 // calls of makeRoom that wait
)

// makeRoom calls create until it finds enough locked memory. On hardware a queue
// pair needs some, and transfers may have taken it all. They can do without, so
// meanwhile no new one is registered.
func makeRoom(patience time.Duration, cancel <-chan struct{}, create func() error) error {
	err := create()
	if !errors.Is(err, unix.ENOMEM) {
		return err
	}
	wantingRoom.Add(1)
	defer wantingRoom.Add(-1)
	const look = 10 * time.Millisecond
	for ; patience > 0 && errors.Is(err, unix.ENOMEM); patience -= look {
		select {
		case <-cancel:
			return err
		case <-time.After(look):
			err = create()
		}
	}
	return err
}

// register makes a region of a user's memory for one transfer. If it returns nil,
// the transfer must go through the buffers.
func (m *module) register(b []byte, access ibv.Access) *ibv.Region {
	if wantingRoom.Load() > 0 {
		return nil
	}
	region, err := m.device.Register(b, access)
	if err != nil && m.config.Logger != nil {
		copyingNotice.Do(func() {
			m.config.Logger.Warn(fmt.Sprint("verbs copies large messages that it cannot register, which is slower: ", withMemlockAdvice(err)))
		})
	}
	return region
}
