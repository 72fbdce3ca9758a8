package params

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/mpigo/mpigo/internal/launch/routed"
	"github.com/mpigo/mpigo/internal/ports"
	"github.com/mpigo/mpigo/internal/suggest"
	"github.com/mpigo/mpigo/transports"
)

// Cluster holds the parameters that matter only to a job on several hosts.
type Cluster struct {
	Routed        routed.Shape
	RoutedRadix   int
	Ports         ports.Range
	LaunchTimeout time.Duration
	Encryption    transports.Encryption
}

const maxRadix = 4096

var cluster = []Param{
	{
		"routed", "radix, binomial, linear", "radix",
		"The shape of the tree in which mpirun-go's daemons, one on each host, start each other and pass on output.",
		func(v *Values, text string) error {
			shapes := []string{string(routed.Radix), string(routed.Binomial), string(routed.Linear)}
			v.Routed = routed.Shape(text)
			if !slices.Contains(shapes, text) {
				return fmt.Errorf("not radix, binomial or linear%s", suggest.Hint(text, shapes))
			}
			return nil
		},
	},
	{
		"routed_radix", "1 to " + strconv.Itoa(maxRadix), "32",
		"The most children of a daemon in the radix tree.",
		func(v *Values, text string) (err error) {
			v.RoutedRadix, err = strconv.Atoi(text)
			if err != nil || v.RoutedRadix < 1 || v.RoutedRadix > maxRadix {
				return fmt.Errorf("not a number from 1 to %d", maxRadix)
			}
			return nil
		},
	},
	{
		"launch_timeout", "duration, or seconds", "30s",
		"How long a host may take to start its daemon, including the login and any copying. In a job without a launcher, how long a process waits for the others.",
		func(v *Values, text string) (err error) {
			v.LaunchTimeout, err = parseTimeout(text)
			return err
		},
	},
	{
		"encryption", "auto, on, off", "auto",
		"Which TCP and SCTP connections use TLS 1.3. auto encrypts those between machines, on also encrypts those within a machine, and off encrypts none.",
		func(v *Values, text string) error {
			choice, err := parseChoice(text, "auto", "on", "off")
			v.Encryption = map[string]transports.Encryption{"on": transports.EncryptAll, "off": transports.EncryptNone}[choice]
			return err
		},
	},
	{
		"port_range", "any, or FIRST-LAST", "any",
		"The ports on which daemons and processes listen for other hosts.",
		func(v *Values, text string) (err error) {
			v.Ports, err = ports.Parse(text)
			return err
		},
	},
}
