package cluster

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// demands is what the coordinator needs of a configuration.
type demands struct {
	accounts     []accountDemand
	moveInterval time.Duration
	// digest is equal on nodes that would place slots alike.
	digest string
}

type accountDemand struct {
	Account
	limit int
	nodes []string
	// bindWait bounds the waits for a connection to be bound.
	takeoverWait, bindWait time.Duration
}

func demandsOf(cfg *model.Config) *demands {
	d := &demands{moveInterval: cfg.Cluster.MoveInterval}
	for _, channel := range cfg.Channels {
		for _, a := range channel.Accounts {
			firstChannel, firstName := model.SplitAccountPath(a.ID)
			d.accounts = append(d.accounts, accountDemand{
				Account: Account{firstChannel, firstName}, limit: a.Connections, nodes: a.Nodes,
				takeoverWait: a.TakeoverWait, bindWait: max(a.LoginTimeout, cfg.Cluster.Lease.Takeover),
			})
		}
	}
	slices.SortFunc(d.accounts, func(a, b accountDemand) int { return a.compare(b.Account) })
	var text []byte
	for _, a := range d.accounts {
		text = fmt.Appendf(text, "%q %d %q\n", a.Account, a.limit, a.nodes)
	}
	d.digest = digest(text)
	return d
}

func (a Account) compare(b Account) int {
	return cmp.Or(cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Name, b.Name))
}

// find returns an account's position, if it is configured.
func (d *demands) find(account Account) (int, bool) {
	return slices.BinarySearchFunc(d.accounts, account, accountDemand.compare)
}

// eligible returns the positions of the peers that should share the account. If
// none is healthy, as when all started without Consul, any that beats will do.
func (a *accountDemand) eligible(peers []peer) []int {
	var healthy, beating []int
	for i, p := range peers {
		if p.Draining || p.quiet || len(a.nodes) > 0 && !slices.Contains(a.nodes, p.Name) {
			continue
		}
		if beating = append(beating, i); p.Healthy {
			healthy = append(healthy, i)
		}
	}
	if healthy == nil {
		return beating
	}
	return healthy
}

func digest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}
