package launch

import (
	"errors"
	"os"
	"path/filepath"
)

// A workspace holds the programs that are built or copied for one job.
type workspace struct {
	root        string // empty until it is needed
	stopCleanup func() // ends the process that would remove root
}

// newDir returns a new directory that lasts until close.
func (w *workspace) newDir() (string, error) {
	if w.root == "" {
		dir, err := os.MkdirTemp("", "mpirun-go-")
		if err != nil {
			return "", err
		}
		w.root, err = filepath.Abs(dir)
		if err != nil {
			return "", errors.Join(err, os.Remove(dir))
		}
		w.stopCleanup = startCleanup(w.root)
	}
	return os.MkdirTemp(w.root, "")
}

func (w *workspace) close() error {
	if w.root == "" {
		return nil
	}
	defer w.stopCleanup()
	return os.RemoveAll(w.root)
}
