package twilio

import (
	"testing"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/stretchr/testify/require"
)

func TestACallbacksSignatureIsThatOfTheOfficialSDK(t *testing.T) {
	reader := Protocol.New(&supplier.Account{Password: "secret", Options: new(options)}).(supplier.CallbackReader)
	for public, want := range map[string]error{
		"https://example.com/cb?m=1": nil, "https://example.com:443/cb?m=1": nil, "https://example.com/cb?m=2": supplier.ErrSignature,
	} {
		_, _, err := reader.ReadCallback(&supplier.Callback{
			URL: public, Body: []byte("To=%2B447700900123&MessageSid=SM1&MessageStatus=delivered"), Header: func(string) string { return "T8DNKbsNA8LBtAZw+KCbsfEhwF4=" },
		})
		require.Equal(t, want, err, public)
	}
}
