package timeline

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestATenantIsNotToldOfTheOperatorsAccounts(t *testing.T) {
	for _, c := range []struct {
		m      message.Message
		secret string
	}{
		{message.Message{Setbacks: []message.Setback{{Kind: message.CarrierRefusal, Result: protocol.AccountFatal}}}, "account_fatal"},
		{message.Message{Setbacks: []message.Setback{{Kind: message.Hold, Code: message.HoldAfterBan}}}, "marketing_held"},
		{message.Message{Inbound: true, Origin: message.Origin{Via: "wholesaler"}}, "wholesaler"},
	} {
		assert.Contains(t, fmt.Sprint(ForTenant(&c.m, &model.Tenant{SeesSuppliers: true}, &model.Identities{})), c.secret)
		assert.NotContains(t, fmt.Sprint(ForTenant(&c.m, &model.Tenant{}, &model.Identities{})), c.secret)
	}
}
