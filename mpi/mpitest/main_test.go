package mpitest_test

import (
	"testing"

	"github.com/mpigo/mpigo/internal/ballast"
)

func TestMain(m *testing.M) { ballast.Run(m) }
