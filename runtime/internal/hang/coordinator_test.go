package hang

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/actors"
)

func TestVerdictNeedsTwoEqualWavesWithNothingUnderWay(t *testing.T) {
	// Process 0 has returned, after a message to process 1.
	sender, before, after := pulse{Begun: 1, Live: 2, AtRest: true}, pulse{Waiting: true, Live: 2, AtRest: true}, pulse{Waiting: true, Ended: 1, Live: 2, AtRest: true}
	moved, bereaved := after, after
	moved.Calms, bereaved.Live = 1, 1
	for name, test := range map[string]struct {
		first  pulse
		second *pulse
		late   int // waves

		verdict, anotherWave bool
	}{
		"still":                {first: after, second: &after, verdict: true},
		"message under way":    {first: before, second: &before, anotherWave: true},
		"message has arrived":  {first: before, second: &after, anotherWave: true},
		"moved":                {first: after, second: &moved, anotherWave: true},
		"counts others dead":   {first: bereaved, second: &bereaved, anotherWave: true},
		"at work":              {first: after},
		"answer to an old one": {first: after, second: &after, late: 1},
	} {
		t.Run(name, func(t *testing.T) {
			var told []int
			c := coordinator{live: func() []int { return []int{0, 1} }, due: stoppedTimer(), send: func(n note, to ...int) {
				if n.Verdict != nil {
					told = to
				}
			}}
			c.still(0, sender)
			require.False(t, c.due.Stop(), "a wave is due before all are still")
			c.still(1, test.first)
			require.True(t, c.due.Stop())
			c.confirm()
			c.answered(0, &answer{c.wave, &sender, &statement{Returned: []int{0}}})
			c.answered(1, &answer{c.wave - test.late, test.second, &statement{Parked: []actors.Parked{parked(1, 1, receive(0, 0))}}})
			if test.verdict {
				require.Equal(t, []int{1}, told)
			} else {
				require.Empty(t, told)
			}
			require.Equal(t, test.anotherWave, c.due.Stop())
		})
	}
}
