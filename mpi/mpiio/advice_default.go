//go:build !linux

package mpiio

import "os"

func preallocate(*os.File, int64, int64) {}

func startWriteback(*os.File, int64, int64) {}
