package compat

import (
	"cmp"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

// These are for the records of refusals, since the callers are answered in Kannel's or Jasmin's words.
var (
	suspended    = &message.Refusal{Why: protocol.Forbidden, Code: "suspended"}
	wrongAddress = &message.Refusal{Why: protocol.AddressNotAllowed, Code: "address_not_allowed"}
	overShare    = &message.Refusal{Why: protocol.RateExceeded, Code: "too_many_requests"}
	badForm      = &message.Refusal{Why: protocol.Malformed, Code: "bad_request"}
)

// recordUnadmitted records a request that was refused before admission saw it. A stranger's leaves nothing.
func (c *call) recordUnadmitted(via string, to []byte) {
	if c.tenant == nil {
		return
	}
	req := admission.Request{Origin: message.Origin{Via: via}}
	if c.barred != overShare { // A tenant past its share gets no more work.
		req.To = strings.Fields(string(to))
	}
	if c.barred == overShare || len(req.To) > view.MaxBatch {
		c.admission.Refusals().AddUnread(c.tenant.ID, c.now)
		return
	}
	c.admission.RecordRefused(c.tenant.ID, &req, nil, cmp.Or(c.barred, badForm), c.now)
}
