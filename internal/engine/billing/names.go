package billing

import (
	"hash/maphash"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Usage is kept for ever under each label, campaign id and service. These are the most
// that one class of a tenant's messages may carry through one node in a day.
const (
	MaxLabels    = 10_000
	MaxCampaigns = 2000
	MaxServices  = 10_000
)

type nameKind struct {
	limit   int
	refusal *message.Refusal
}

func newNameKind(limit int, field, plural string) *nameKind {
	return &nameKind{limit, message.Refuse(protocol.QuotaExceeded, "too_many_"+plural, field,
		"the limit is %d different %s a day; use one of today's, or try again tomorrow", limit, plural)}
}

var (
	labels    = newNameKind(MaxLabels, "label", "labels")
	campaigns = newNameKind(MaxCampaigns, "campaign", "campaigns")
	services  = newNameKind(MaxServices, "service", "services")

	nameSeed = maphash.MakeSeed()
)

// names has digests of the names that each tenant has used on one day.
type names struct {
	day  usage.Day
	used map[nameSet]map[uint64]struct{}
}

// nameSet keeps the classes apart, so that a lower one cannot use up a higher one's names.
type nameSet struct {
	tenant string
	class  model.Class
	kind   *nameKind
}

func hasNames(m *message.Message) bool { return m.Label != "" || m.Campaign != "" || hasService(m) }

// hasService is true only in the protocols that can ask for one service's totals.
func hasService(m *message.Message) bool {
	return m.Service != "" && !m.Inbound && (m.Origin.Via == "cmpp" || m.Origin.Via == "smgp")
}

// add notes a message's names, or none of them. forget is nil if none was new.
func (n *names) add(m *message.Message, day usage.Day) (forget func(), _ *message.Refusal) {
	if n.day != day {
		*n = names{day, map[nameSet]map[uint64]struct{}{}}
	}
	for _, each := range [...]struct {
		kind *nameKind
		name string
	}{{labels, m.Label}, {campaigns, m.Campaign}, {services, m.Service}} {
		if each.name == "" || each.kind == services && !hasService(m) {
			continue
		}
		key, digest := nameSet{m.Tenant, m.Class, each.kind}, maphash.String(nameSeed, each.name)
		used := n.used[key]
		if _, known := used[digest]; known {
			continue
		}
		if len(used) >= each.kind.limit {
			undo(forget)
			return nil, each.kind.refusal
		}
		if used == nil {
			used = map[uint64]struct{}{}
			n.used[key] = used
		}
		set := used
		set[digest] = struct{}{}
		forget = both(forget, func() { delete(set, digest) })
	}
	return forget, nil
}

func undo(step func()) {
	if step != nil {
		step()
	}
}

// both joins two steps, of which either may be nil.
func both(first, second func()) func() {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func() { first(); second() }
}
