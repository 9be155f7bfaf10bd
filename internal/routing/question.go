package routing

import (
	"cmp"
	"fmt"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/phone"
)

// Question is a Query as an operator types it. Only To is required.
type Question struct{ To, Tenant, Class, From string }

// Query reads the question, and gives it the tenant's own class and sender where it names none.
func (q Question) Query(cfg *config.Config) (*Query, error) {
	number, err := phone.PlanOf(cfg.Numbers.DefaultCountry).Parse(q.To)
	if err != nil {
		return nil, fmt.Errorf("to: %w", err)
	}
	query := &Query{Number: number, Tenant: q.Tenant, Sender: q.From, Class: config.Transactional}
	if q.Tenant != "" {
		tenant := cfg.Tenant(q.Tenant)
		if tenant == nil {
			return nil, fmt.Errorf("tenant: there is no tenant %.100q", q.Tenant)
		}
		query.Class, query.Sender = tenant.Class, cmp.Or(q.From, tenant.Sender)
	}
	if q.Class != "" {
		if query.Class, err = config.ParseClass(q.Class); err != nil {
			return nil, fmt.Errorf("class: %w", err)
		}
	}
	return query, nil
}
