//go:build !unix

package pmi

import "io"

func writeStderr(w io.Writer, text string) (int, error) { return io.WriteString(w, text) }
