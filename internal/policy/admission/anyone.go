package admission

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// PreviewForAnyone is Preview for a tenant with no name, and no settings or lists of
// its own. So it applies only what holds for every tenant.
func (a *Admission) PreviewForAnyone(req *Request, now time.Time) []Preview {
	anyone := &model.Tenant{Class: model.Transactional, MaxParts: text.MaxParts}
	widened := *a.policy.Load()
	widened.keepOnly(a.newTenant(anyone, nil))
	theirs := &Admission{catalog: a.catalog, router: a.router}
	theirs.policy.Store(&widened)
	return theirs.Preview(anyone, req, now)
}
