package kernels_test

import (
	"fmt"
	"reflect"

	"github.com/mpigo/mpigo/internal/kernels"
)

func ExampleFor() {
	acc := []byte{1, 20, 3}
	kernels.For(kernels.Max, reflect.Uint8)(acc, acc, []byte{10, 2, 30})
	fmt.Printf("%d\n", acc)
	fmt.Println(kernels.For(kernels.Max, reflect.Complex128) == nil)
	// Output:
	// [10 20 30]
	// true
}
