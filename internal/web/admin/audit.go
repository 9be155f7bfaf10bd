package admin

import (
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

const auditTimeout = 5 * time.Second

func listAudit(c *call) error { return answerPage(c, c.Core.Catalog.Audit) }

// audit records an act, even if the caller hangs up. The catalog records its own changes.
func (c *call) audit(what, subject, detail string) error {
	ctx, cancel := context.WithTimeout(c.unstoppable(), auditTimeout)
	defer cancel()
	return c.Core.Catalog.Record(ctx, catalog.Act{Who: c.caller.Name, What: what, Subject: subject, Detail: detail})
}

// auditOrLog is audit for an act that has happened, or that a failing store must not prevent.
func (c *call) auditOrLog(what, subject, detail string) {
	if err := c.audit(what, subject, detail); err != nil {
		c.Log.Error().Err(err).Str("who", c.caller.Name).Str("what", what).Str("subject", subject).Str("detail", detail).
			Msg("an act could not be written to the audit log")
	}
}

// unstoppable is the context of a change that is audited afterwards, so that a
// caller who hangs up cannot leave it made but unrecorded.
func (c *call) unstoppable() context.Context { return context.WithoutCancel(c.ctx) }
