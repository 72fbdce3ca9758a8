// Package prebuilt is for the project's tests that start its programs.
package prebuilt

import (
	"fmt"
	"os/exec"
)

// Copy puts the program of a main package into dir. Unlike go build, go run keeps what it links in the
// build cache, where the tests of other packages find it.
func Copy(pkg, dir string) error {
	// To stamp a program with its commit, the go command writes to the module cache.
	out, err := exec.Command("go", "run", "-buildvcs=false", "-exec", "cp", pkg, dir).CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot build %s: %w\n%s", pkg, err, out)
	}
	return nil
}
