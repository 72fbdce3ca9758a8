// Package memfd makes the memory that the processes of a host share: files that
// have no name in any file system, and go when nobody has them open or mapped.
// It is empty on other systems than Linux.
package memfd
