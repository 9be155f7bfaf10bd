package routing

import (
	"cmp"
	"fmt"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/phone"
)

// Question is a Query as an operator types it. Only To is required.
type Question struct{ To, Tenant, Class, From string }

// QuestionError is a fault in one field of a Question, which it names in lower case.
type QuestionError struct {
	Field string
	Err   error
}

func (e *QuestionError) Error() string { return e.Field + ": " + e.Err.Error() }

// Query reads the question, and gives it the class and sender that the tenant's message would have.
func (q Question) Query(cfg *config.Config) (*Query, *QuestionError) {
	number, err := phone.PlanOf(cfg.Numbers.DefaultCountry).Parse(q.To)
	if err != nil {
		return nil, &QuestionError{"to", err}
	}
	tenant := &config.Tenant{Class: config.Transactional}
	if q.Tenant != "" {
		if tenant = cfg.Tenant(q.Tenant); tenant == nil {
			return nil, &QuestionError{"tenant", fmt.Errorf("there is no tenant %.100q", q.Tenant)}
		}
	}
	class := tenant.Class
	if q.Class != "" {
		if class, err = config.ParseClass(q.Class); err != nil {
			return nil, &QuestionError{"class", err}
		}
	}
	return &Query{Number: number, Tenant: q.Tenant, Sender: cmp.Or(q.From, tenant.DefaultSender()), Class: tenant.Capped(class)}, nil
}
