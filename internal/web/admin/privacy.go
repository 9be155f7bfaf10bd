package admin

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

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
