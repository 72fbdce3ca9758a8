package mpitest

// SlowRun lets a test have every run count as slow.
var SlowRun = &slowRun
