//go:build !amd64 || purego

package kernels

func accelerate(*table) {}
