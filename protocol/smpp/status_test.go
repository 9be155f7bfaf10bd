package smpp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
)

func TestClassify(t *testing.T) {
	for kind, results := range map[protocol.Kind]map[uint32]protocol.Result{
		protocol.Submit: {
			0: protocol.Success, 0x04: protocol.SessionInvalid, 0x08: protocol.Retry, 0x58: protocol.Throttle,
			0x22: protocol.Permanent, 0x03: protocol.Permanent, 0x101: protocol.AccountFatal,
		},
		protocol.Login: {0x05: protocol.SessionInvalid, 0x08: protocol.SessionInvalid, 0x0E: protocol.AccountFatal, 0x400: protocol.SessionInvalid},
		protocol.Query: {0x03: protocol.NotSupported, 0x101: protocol.NotSupported, 0x67: protocol.Permanent},
	} {
		for status, want := range results {
			assert.Equal(t, want, Dialect.Classify(kind, status), "%s %#x", kind, status)
		}
	}
}

func TestUndefinedStatusIsNamedByNumber(t *testing.T) {
	assert.Equal(t, "ESME_RTHROTTLED", Dialect.StatusName(protocol.Submit, 0x58))
	assert.Equal(t, "0x00000022", Dialect.StatusName(protocol.Submit, 0x22))
}

func TestPeerRetriesExactlyOurRetryableRefusals(t *testing.T) {
	for why := protocol.RateExceeded; why <= protocol.TooLate; why++ {
		for kind := range protocol.Nack + 1 {
			assert.NotZero(t, Dialect.Status(kind, why))
		}
		for _, kind := range []protocol.Kind{protocol.Submit, protocol.Reply, protocol.Receipt} {
			result := Dialect.Classify(kind, Dialect.Status(kind, why))
			assert.Equal(t, why.Retryable(), result == protocol.Retry || result == protocol.Throttle, "%s %d", kind, why)
		}
	}
}
