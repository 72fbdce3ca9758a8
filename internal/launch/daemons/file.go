package daemons

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

type fileHeader struct {
	Name string
	Size int64
}

// A file is an executable to copy to other hosts.
type file struct {
	fileHeader
	content *os.File
}

func openFile(path string) (file, error) {
	content, err := os.Open(path)
	if err != nil {
		return file{}, err
	}
	info, err := content.Stat()
	if err != nil {
		return file{}, errors.Join(err, content.Close())
	}
	return file{fileHeader{info.Name(), info.Size()}, content}, nil
}

// copyTo may be called by several goroutines at once.
func (f file) copyTo(w io.Writer) error {
	_, err := io.CopyN(w, io.NewSectionReader(f.content, 0, f.Size), f.Size)
	return err
}

// receive stores the file that r holds next in a directory of its own, so that it keeps its name.
func (h fileHeader) receive(r io.Reader, newDir func() (string, error)) (path string, err error) {
	dir, err := newDir()
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, filepath.Base(h.Name))
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return "", err
	}
	_, err = io.CopyN(f, r, h.Size)
	return path, errors.Join(err, f.Close())
}
