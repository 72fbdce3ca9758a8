// Package lazymap is for maps that usually stay empty, and so are made on first use.
package lazymap

// Put sets an entry of a map that may be nil.
func Put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = make(map[K]V)
	}
	(*m)[key] = value
}
