//go:build !linux

package tcp

import "errors"

func newEngine() (engine, error) { return newPlainEngine() }

func networkStack() (string, error) { return "", errors.ErrUnsupported }

func linkSpeed(string) int { return 0 }

func stopPacing(uintptr) {}
