//go:build !unix

package filelock

import "os"

// lock has nothing to do on Windows, which neither removes nor renames a file that is open.
func lock(*os.File, bool, int64, int64) error { return nil }
