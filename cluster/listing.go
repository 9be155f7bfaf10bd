package cluster

import (
	"fmt"
	"slices"

	"github.com/hashicorp/consul/api"
)

// agentCheck is the check by which Consul follows an agent's own life.
const agentCheck = "serfHealth"

// standing ranks what one of Consul's entries says of a node, worst first.
type standing uint8

const (
	agentDead standing = iota
	// checkLapsed means that the node has stopped calling its agent.
	checkLapsed
	otherCheckFails
	passing
)

func checkID(member string) string { return "service:" + member }

// standingOf also returns the check that decides it, unless all pass.
func standingOf(entry *api.ServiceEntry) (worst standing, cause *api.HealthCheck) {
	worst = passing
	for _, check := range entry.Checks {
		found := otherCheckFails
		switch check.CheckID {
		case agentCheck:
			found = agentDead
		case checkID(entry.Service.ID):
			found = checkLapsed
		}
		if check.Status == api.HealthCritical && found < worst {
			worst, cause = found, check
		}
	}
	return worst, cause
}

// listing is a node as Consul has it.
type listing struct {
	Member
	standing standing
	// failure is nil for a node that is passing.
	failure error
}

// mergeEntries keeps the best entry of each id. A node that has moved to another agent
// is listed under the old one too, for days if that has died.
func mergeEntries(entries []*api.ServiceEntry) (merged []listing) {
	for _, entry := range entries {
		meta := entry.Service.Meta
		standing, cause := standingOf(entry)
		found := listing{standing: standing, Member: Member{
			ID: entry.Service.ID, Name: meta["node"], AdminURL: meta["admin_url"], ConfigVersion: meta["config_version"],
			Draining: meta["draining"] == "true", Healthy: standing == passing,
		}}
		if cause != nil {
			found.failure = fmt.Errorf("the check %q fails on Consul's agent %s", cause.Name, cause.Node)
		}
		if at := indexOf(merged, found.ID); at < 0 {
			merged = append(merged, found)
		} else if standing > merged[at].standing {
			merged[at] = found
		}
	}
	return merged
}

func indexOf(listings []listing, id string) int {
	return slices.IndexFunc(listings, func(l listing) bool { return l.ID == id })
}
