// Package suggest finds the name that a user probably meant.
package suggest

import "strings"

// Nearest returns the name that the fewest edits turn typed into, ignoring
// case. The first of names wins a tie.
func Nearest(typed string, names []string) string {
	best, least := "", 0
	for i, name := range names {
		if d := distance(strings.ToLower(typed), strings.ToLower(name)); i == 0 || d < least {
			best, least = name, d
		}
	}
	return best
}

// distance is the Levenshtein distance, computed one row at a time.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
