// Package rigs holds the tests that need several hosts, which the script
// test-cluster makes out of Linux namespaces. They need root:
//
//	go test -tags rigs ./rigs/...
package rigs
