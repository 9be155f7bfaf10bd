package model

import "time"

const minutesPerDay = 24 * 60

// End returns when the quiet that now falls in is over, or false when now is
// not quiet. It follows the wall clock: when daylight saving skips the end, the
// quiet is over at the jump. A nil QuietHours is never quiet.
func (q *QuietHours) End(now time.Time) (time.Time, bool) {
	if q == nil {
		return time.Time{}, false
	}
	end := now.In(q.TimeZone.Location)
	if !q.covers(end) {
		return time.Time{}, false
	}
	for q.covers(end) {
		_, zoneEnd := end.ZoneBounds()
		end = end.Truncate(time.Minute).Add(time.Duration(clockOf(end).minutesTo(q.Until)) * time.Minute)
		if !zoneEnd.IsZero() && zoneEnd.Before(end) {
			end = zoneEnd
		}
	}
	return end, true
}

func (q *QuietHours) covers(moment time.Time) bool {
	return q.From.minutesTo(clockOf(moment)) < q.From.minutesTo(q.Until)
}

func (c Clock) minutesTo(later Clock) int {
	return int(later-c+minutesPerDay) % minutesPerDay
}
