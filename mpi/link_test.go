package mpi_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mpigo/mpigo/internal/prebuilt"
)

// If any code of a program may look a method up through reflect, the linker keeps every exported method, which adds megabytes.
// "go build -ldflags=-dumpdep" marks that code with <ReflectMethod>. google.golang.org/protobuf 1.33 has such code, so go.mod asks for a later version.
func TestAProgramHoldsNoMethodThatItNeverCalls(t *testing.T) {
	parallel(t)
	dir := t.TempDir()
	require.NoError(t, prebuilt.Copy("../examples/hello", dir))
	program, err := os.ReadFile(filepath.Join(dir, either(runtime.GOOS == "windows", "hello", "hello.exe")))
	require.NoError(t, err)
	for method, called := range map[string]bool{"mpi.(*Comm).Stdout": true, "big.(*Int).Binomial": false} {
		require.Equal(t, called, bytes.Contains(program, []byte(method)), method)
	}
}
