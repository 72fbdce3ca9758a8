package self_test

import (
	"testing"

	"github.com/mpigo/mpigo/transports/self"
	"github.com/mpigo/mpigo/transports/transporttest"
)

func TestConformance(t *testing.T) { transporttest.Run(t, self.Transport{}) }
