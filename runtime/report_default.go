//go:build !unix

package runtime

import "os"

// reportSignal is nil, as this system has no signal to spare.
var reportSignal os.Signal
