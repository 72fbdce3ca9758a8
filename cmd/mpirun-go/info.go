package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mpigo/mpigo/internal/params"
	"github.com/mpigo/mpigo/runtime/components"
	"github.com/mpigo/mpigo/transports"
)

// info lists the parameters as a job would get them, and the transports as it
// would find them on this host.
func info(w io.Writer, o *options) error {
	values := o.program().Params
	chosen, err := params.Choose(o.settings(o.program()))
	if err != nil {
		return usage(err)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "mpirun-go %s\n\nParameters\n", version())
	for _, p := range params.Table {
		value := p.DefaultWith(values)
		if s, ok := chosen[p.Name]; ok {
			value = fmt.Sprintf("%s (from %s; the default is %s)", s.Value, s.Origin, value)
		}
		fmt.Fprintf(&out, "  %s = %s\n      %s\n      Values: %s\n", p.Name, value, p.Help, p.Type)
	}

	fmt.Fprint(&out, "\nTransports\n")
	opened, err := components.Open(values, nil, transports.Config{
		Processes: 2, OneMachine: true, Secret: []byte(rand.Text()), Timeout: values.PeerTimeout,
	})
	if err != nil {
		return usage(err)
	}
	for _, t := range opened {
		if t.Err != nil {
			fmt.Fprintf(&out, "  %-6s unavailable: %v\n", t.Name, t.Err)
		}
		for _, module := range t.Modules {
			fmt.Fprintf(&out, "  %-6s available\n", strings.TrimSpace(t.Name+" "+module.Info().Device))
		}
	}
	_, err = io.WriteString(w, out.String())
	return errors.Join(err, opened.Close())
}
