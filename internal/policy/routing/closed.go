package routing

import (
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Closed lists the routes that pauses and weights of 0 have left with no channel
// for some class and tenant that they accept.
func (r *Router) Closed(now time.Time) (names []string) {
	for _, route := range r.table.Load().routes {
		var usable, unusable []*Channel
		for i, s := range r.standings(route, "", now) {
			if s.Condition == Paused || s.Condition == Off {
				unusable = append(unusable, route.Members[i])
			} else {
				usable = append(usable, route.Members[i])
			}
		}
		if slices.ContainsFunc(unusable, func(c *Channel) bool { return route.dependsOn(c, usable) }) {
			names = append(names, route.Name)
		}
	}
	return names
}

// dependsOn reports whether a channel carries some of the route's messages that none of others does.
func (r *Route) dependsOn(channel *Channel, others []*Channel) bool {
	tenants := r.Match.TenantIDs
	if len(tenants) == 0 {
		tenants = []string{""} // It stands for those that have no account reserved.
		for i := range channel.Accounts {
			tenants = append(tenants, channel.Accounts[i].TenantIDs...)
		}
	}
	for class := range model.Class(model.ClassCount) {
		if len(r.Match.Class) > 0 && !slices.Contains(r.Match.Class, class) {
			continue
		}
		for _, tenant := range tenants {
			if carries := func(c *Channel) bool { return c.Carries(class, tenant) }; carries(channel) && !slices.ContainsFunc(others, carries) {
				return true
			}
		}
	}
	return false
}
