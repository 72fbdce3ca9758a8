//go:build !linux

package pmi

import "io"

func affinity() []byte { return nil }

func drain(io.Writer) {}
