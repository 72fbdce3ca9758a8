package fault

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyALossIsClassified(t *testing.T) {
	lost, err := Unmarshal(Marshal(&Lost{Process: 2, Err: errors.New("lost rank 2")}, 100))
	require.NoError(t, err)
	for _, cause := range []error{lost, fmt.Errorf("rank 0 on vm: %w", lost), &Rank{2, lost}} {
		require.ErrorIs(t, ClassifyLoss(cause), ErrProcFailed)
		require.EqualError(t, ClassifyLoss(cause), cause.Error())
	}
	require.NotErrorIs(t, ClassifyLoss(&Rank{2, errors.New("bug")}), ErrProcFailed)
	require.NoError(t, ClassifyLoss(nil))
}
