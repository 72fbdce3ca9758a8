package mpisim_test

import (
	"testing"

	"github.com/mpigo/mpigo/internal/testmain"
)

func TestMain(m *testing.M) { testmain.Run(m) }
