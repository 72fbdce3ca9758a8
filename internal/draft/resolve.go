package draft

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// maxLinks is how many symbolic links Linux follows.
const maxLinks = 40

// Resolve returns the absolute path of the file that opening name would create or change. If name
// is a symbolic link, that is where it leads, even if nothing is there.
//
// Nothing here cleans a path, because "link/.." is not ".".
func Resolve(name string) (string, error) {
	if name == "" {
		return "", &fs.PathError{Op: "open", Path: name, Err: syscall.ENOENT}
	}
	dir, base := filepath.Split(name)
	if !filepath.IsAbs(name) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		dir = working + string(filepath.Separator) + dir
	}
	for range maxLinks + 1 {
		link, err := os.Readlink(dir + base)
		if err != nil {
			return dir + base, nil // it is no link, or else opening it will say what is wrong
		}
		if !filepath.IsAbs(link) {
			link = dir + link
		}
		dir, base = filepath.Split(link)
	}
	return "", &fs.PathError{Op: "open", Path: name, Err: syscall.ELOOP}
}
