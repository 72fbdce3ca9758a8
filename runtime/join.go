package runtime

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/mpigo/mpigo/internal/fault"
	"github.com/mpigo/mpigo/runtime/bootstrap"
	"github.com/mpigo/mpigo/runtime/params"
)

// Launched returns the bootstrap of the job that this process was started in,
// and whether a launcher prints the job's first cause.
func Launched(context.Context) (b bootstrap.Bootstrap, reported bool, err error) {
	ranks := 1
	if text := strings.TrimSpace(os.Getenv(params.RanksVariable)); text != "" {
		if ranks, err = strconv.Atoi(text); err != nil || ranks < 1 || ranks > bootstrap.MaxRanks {
			return nil, false, fmt.Errorf("%w: %s is %q, not a number of ranks from 1 to %d",
				fault.ErrArg, params.RanksVariable, text, bootstrap.MaxRanks)
		}
	}
	alone, err := bootstrap.Local(ranks, 1, 1)
	if err != nil {
		return nil, false, err
	}
	return alone[0], false, nil
}
