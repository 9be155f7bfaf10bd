package admin

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

const auditTimeout = 5 * time.Second

func (c *call) auditLog() error { return answerPage(c, c.Core.Catalog.Audit) }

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

// reveal reports whether private content is asked for. It is shown only once that
// is on record. Read every other parameter first.
func (c *call) reveal(what, subject string) (bool, error) {
	asked := c.flag("reveal")
	if err := c.checked(); err != nil || !asked {
		return false, err
	}
	if err := c.require(model.Support); err != nil {
		return false, err
	}
	err := c.audit(what, subject, "")
	return err == nil, err
}

var longNumber = regexp.MustCompile(`\+?\d{7,}`)

// mask hides from a viewer whatever in the texts could be a phone number.
func (c *call) mask(texts ...*string) {
	if c.caller.Role < model.Support {
		for _, text := range texts {
			*text = longNumber.ReplaceAllStringFunc(*text, telemetry.MaskPhone)
		}
	}
}

// maskAddress is mask for a text that is a person's address, in any medium.
func (c *call) maskAddress(address *string) {
	if c.caller.Role >= model.Support || phone.IsDigits(strings.TrimPrefix(*address, "+")) {
		c.mask(address)
		return
	}
	name, domain, isEmail := strings.Cut(*address, "@")
	if *address = fmt.Sprintf("%.1s***", name); isEmail {
		*address += "@" + domain
	}
}

// unstoppable is the context of a change that is audited afterwards, so that a
// caller who hangs up cannot leave it made but unrecorded.
func (c *call) unstoppable() context.Context { return context.WithoutCancel(c.ctx) }
