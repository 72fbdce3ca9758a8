package hang

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/actors"
)

func TestVerdictNeedsTwoEqualWavesWithNothingInFlight(t *testing.T) {
	// Process 0 has returned, after a message to process 1.
	sender, before, after := idleState{Begun: 1, Live: 2, Quiescent: true}, idleState{Waiting: true, Live: 2, Quiescent: true}, idleState{Waiting: true, Ended: 1, Live: 2, Quiescent: true}
	moved, afterFailure := after, after
	moved.Epoch, afterFailure.Live = 1, 1
	for name, test := range map[string]struct {
		first  idleState
		second *idleState
		late   int // waves

		verdict, anotherWave bool
	}{
		"idle":                 {first: after, second: &after, verdict: true},
		"message under way":    {first: before, second: &before, anotherWave: true},
		"message has arrived":  {first: before, second: &after, anotherWave: true},
		"moved":                {first: after, second: &moved, anotherWave: true},
		"counts others dead":   {first: afterFailure, second: &afterFailure, anotherWave: true},
		"at work":              {first: after},
		"answer to an old one": {first: after, second: &after, late: 1},
	} {
		t.Run(name, func(t *testing.T) {
			var told []int
			c := coordinator{live: func() []int { return []int{0, 1} }, due: stoppedTimer(), send: func(n message, to ...int) {
				if n.Verdict != nil {
					told = to
				}
			}}
			c.idle(0, sender)
			require.False(t, c.due.Stop(), "a wave is due before all are idle")
			c.idle(1, test.first)
			require.True(t, c.due.Stop())
			c.confirm()
			c.answered(0, &answer{c.wave, &sender, &dump{Returned: []int{0}}})
			c.answered(1, &answer{c.wave - test.late, test.second, &dump{Parked: []actors.Parked{parked(1, 1, receive(0, 0))}}})
			if test.verdict {
				require.Equal(t, []int{1}, told)
			} else {
				require.Empty(t, told)
			}
			require.Equal(t, test.anotherWave, c.due.Stop())
		})
	}
}
