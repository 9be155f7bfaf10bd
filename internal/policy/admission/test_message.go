package admission

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// AdmitTest is Admit for an operator's message to one recipient, as a tenant that may
// choose the request's channel and sender. It does not count against the tenant's rate.
func (a *Admission) AdmitTest(as *model.Tenant, req *Request, now time.Time) Decision {
	free := *as
	free.Channels = []string{req.Channel}
	if req.From != "" {
		free.Sender = req.From
	}
	widened := *a.policy.Load()
	if widened.ChannelNamed(req.Channel) == nil { // It has just been removed, and is refused like any unknown one.
		free.Channels, free.IgnoreChannel = nil, false
	}
	widened.keepOnly(a.newTenant(&free, nil))
	theirs := &Admission{catalog: a.catalog, router: a.router}
	theirs.policy.Store(&widened)
	decisions := []Decision{theirs.Preview(&free, req, now)[0].Decision}
	a.number(decisions, 0, now)
	return decisions[0]
}
