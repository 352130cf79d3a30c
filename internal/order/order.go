// Package order holds the comparison that package cmp lacks.
package order

// Flags puts false before true.
func Flags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
