package routing

import (
	"cmp"
	"fmt"
	"net/url"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// Question is a message as an operator describes it, to have it explained. Only To is required.
type Question struct{ To, Tenant, Class, From, Text, Campaign, Channel, Medium string }

// Values returns the question as the admin port's parameters.
func (q Question) Values() url.Values {
	return url.Values{
		"to": {q.To}, "tenant": {q.Tenant}, "class": {q.Class}, "from": {q.From}, "text": {q.Text}, "campaign": {q.Campaign}, "channel": {q.Channel},
		"medium": {q.Medium},
	}
}

// QuestionError is a fault in one field of a Question, which it names in lower case.
type QuestionError struct {
	Field string
	Err   error
}

func (e *QuestionError) Error() string { return e.Field + ": " + e.Err.Error() }

// Query reads the question, and gives it the class and sender that the tenant's message would have.
// After a fault of the number, which a tenant's rules may mend, it has all the rest.
func (q Question) Query(cfg *model.Config) (*Query, *QuestionError) {
	tenant := &model.Tenant{Class: model.Transactional}
	if q.Tenant != "" {
		if tenant = cfg.TenantNamed(q.Tenant); tenant == nil {
			return nil, &QuestionError{"tenant", fmt.Errorf("there is no tenant %.100q", q.Tenant)}
		}
	}
	class := tenant.Class
	if q.Class != "" {
		var err error
		if class, err = model.ParseClass(q.Class); err != nil {
			return nil, &QuestionError{"class", err}
		}
	}
	query := &Query{Tenant: tenant.ID, Sender: cmp.Or(q.From, tenant.DefaultSender()), Class: tenant.Capped(class)}
	if query.Medium, _ = medium.OfListed(q.To); q.Medium != "" {
		if err := query.Medium.UnmarshalText([]byte(q.Medium)); err != nil {
			return nil, &QuestionError{"medium", err}
		}
	}
	var err error
	if query.Medium.UsesPhone() {
		query.Number, err = cfg.NumberReader().Read(q.To)
	}
	if err != nil {
		return query, &QuestionError{"to", err}
	}
	return query, nil
}
