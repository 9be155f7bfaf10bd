package aliyun

import (
	"net/url"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/stretchr/testify/require"
)

func TestTheSignatureIsThatOfTheOfficialSDK(t *testing.T) {
	query := url.Values{"PhoneNumbers": {"13800138000"}, "SignName": {"测试"}, "TemplateCode": {"SMS_1"}, "TemplateParam": {`{"code":"1 *~"}`}}
	request, err := signed(t.Context(), &supplier.Account{Address: Protocol.Address, Login: "id", Password: "secret"}, query, time.Unix(1700000000, 0), "n1")
	require.NoError(t, err)
	require.Equal(t, "ACS3-HMAC-SHA256 Credential=id,SignedHeaders=host;x-acs-action;x-acs-content-sha256;x-acs-date;x-acs-signature-nonce;x-acs-version,"+
		"Signature=f1f454775faccc3ce3ad05c0ea5c6904b315e76efad707171341c0c8b6fb0887", request.Header.Get("Authorization"))
}
