package child

import (
	"strconv"
	"strings"
)

// Metric returns the value of a series on a gateway's page of metrics, or 0 if it
// is not there. The series is spelt as on the page, with its prefix and labels.
func Metric(page []byte, series string) float64 {
	_, rest, _ := strings.Cut("\n"+string(page), "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return value
}
