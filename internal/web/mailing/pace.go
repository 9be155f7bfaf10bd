package mailing

import "golang.org/x/time/rate"

// fileShare is the part of a tenant's rate that a file takes. The rest is for its other messages of that class.
const fileShare = 0.9

// pace is how many rows go in a request, how many requests are under way, and how quickly.
type pace struct {
	rows, requests int
	turns          *rate.Limiter
}

func unpaced() pace { return pace{chunkRows, inFlight, rate.NewLimiter(rate.Inf, 0)} }

// paceFor keeps all the requests under way within half of the tenant's burst, so that none runs up a debt.
func paceFor(partsPerSecond, partsPerRow float64) pace {
	if partsPerSecond <= 0 {
		return unpaced()
	}
	rowsPerSecond := partsPerSecond / max(partsPerRow, 1)
	rows := int(min(max(rowsPerSecond/2/inFlight, 1), chunkRows))
	return pace{rows, inFlight, rate.NewLimiter(rate.Limit(fileShare*rowsPerSecond), rows)}
}
