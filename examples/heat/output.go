package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
)

// checkWritable reports whether writePNG can be expected to work, and leaves
// nothing behind.
func checkWritable(path string) error {
	draft, _, err := createDraft(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	return cannotWrite(path, errors.Join(draft.Close(), os.Remove(draft.Name())))
}

// writePNG replaces the file at path only once the new one is complete.
func writePNG(path string, img image.Image) error {
	draft, target, err := createDraft(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	encoder := png.Encoder{CompressionLevel: png.BestCompression}
	err = errors.Join(encoder.Encode(draft, img), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), target)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return cannotWrite(path, err)
}

// createDraft creates an empty file beside target, which is what path links to,
// or else path itself.
func createDraft(path string) (draft *os.File, target string, err error) {
	target, perm := path, fs.FileMode(0o666)
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, "", err
	case !info.Mode().IsRegular():
		return nil, "", errors.New("not a regular file")
	default:
		// A rename alone would replace even a read-only file.
		old, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, "", err
		}
		_ = old.Close()
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return nil, "", err
		}
		perm = info.Mode().Perm()
	}
	dir, _ := filepath.Split(target)
	draft, err = os.OpenFile(dir+".heat-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	return draft, target, err
}

// cannotWrite puts the user's path in place of the draft's. It passes nil on.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
