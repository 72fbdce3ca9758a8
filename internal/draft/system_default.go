//go:build !unix

package draft

import (
	"io/fs"
	"os"
)

func openToLock(path string) (*os.File, error) { return os.Open(path) }

func remove(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

func renameAndClose(file *os.File, target string) error {
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(file.Name(), target)
}

func copyOwner(*os.File, fs.FileInfo) {}

func syncDirectory(string) error { return nil }
