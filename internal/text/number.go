package text

import (
	"fmt"
	"math"
	"strconv"
)

// Seconds formats a duration for people: "42ms", "3.1s", "2m 05s" or "1h 07m".
func Seconds(seconds float64) string {
	switch whole := int(math.Round(seconds)); {
	case seconds < 0.9995:
		return fmt.Sprintf("%.0fms", seconds*1000)
	case seconds < 59.95:
		return fmt.Sprintf("%.1fs", seconds)
	case whole < 3600:
		return fmt.Sprintf("%dm %02ds", whole/60, whole%60)
	default:
		return fmt.Sprintf("%dh %02dm", whole/3600, whole%3600/60)
	}
}

// Number groups a count's digits in threes.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count gives "1 test" or "1,200 tests".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Percent formats a share, with a decimal only below 10%.
func Percent(share float64) string {
	if share > 0 && share < 0.0995 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
