package wechat

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/stretchr/testify/require"
)

func TestTheServerURLIsProvedOnlyWithTheToken(t *testing.T) {
	reader := Protocol.New(&supplier.Account{Options: &options{Token: "secret"}}).(supplier.CallbackReader)
	query := url.Values{"timestamp": {"1700000000"}, "nonce": {"n1"}, "echostr": {"<echo>"}, "signature": {"c2de874a9957e313b4c9f0bd4aacf1bd42424516"}}
	_, answer, err := reader.ReadCallback(&supplier.Callback{Method: http.MethodGet, Query: query})
	require.NoError(t, err)
	require.Equal(t, supplier.Response{ContentType: "text/plain", Body: "<echo>"}, answer)

	query.Set("nonce", "n2")
	_, _, err = reader.ReadCallback(&supplier.Callback{Method: http.MethodGet, Query: query})
	require.ErrorIs(t, err, supplier.ErrSignature)
}
