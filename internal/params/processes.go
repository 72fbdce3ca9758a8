package params

import (
	"errors"
	"time"
)

// Processes holds the parameters by which mpirun-go runs and ends a job's processes.
type Processes struct {
	KillGrace     time.Duration
	OutputTimeout time.Duration
}

var processes = []Param{
	{
		"kill_grace", "duration, or seconds", "5s",
		"How long processes have to exit after a signal that ends the job, or after a failure, before mpirun-go kills them.",
		func(v *Values, text string) (err error) {
			v.KillGrace, err = ParseDuration(text)
			if v.KillGrace < 0 {
				return errors.New("it is negative")
			}
			return err
		},
	},
	{
		"output_timeout", "duration, or seconds", "5s",
		"How long mpirun-go waits, after all processes have exited, for the output of anything that they have left running.",
		func(v *Values, text string) (err error) {
			v.OutputTimeout, err = parseTimeout(text)
			return err
		},
	},
}
