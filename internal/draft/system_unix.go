//go:build unix

package draft

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// openToLock neither follows a link nor blocks, whatever another user has put at path.
func openToLock(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
}

func remove(file *os.File) { _ = os.Remove(file.Name()) }

// renameAndClose keeps the lock until no sweep can find the file, which has been synced.
func renameAndClose(file *os.File, target string) error {
	err := os.Rename(file.Name(), target)
	if err == nil {
		_ = file.Close()
	}
	return err
}

func copyOwner(file *os.File, old fs.FileInfo) {
	if s, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(s.Uid), int(s.Gid)) != nil {
		_ = file.Chown(-1, int(s.Gid))
	}
}

// syncDirectory does nothing if the process may not read dir, or the file system cannot sync one.
func syncDirectory(dir string) error {
	file, err := os.Open(dir)
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
