package tencent

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func clientAt(address string) *client {
	account := &supplier.Account{
		Address: address, Login: "id", Password: "secret", Options: &options{AppID: "1400000000"},
		Dial: func(ctx context.Context, address string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", address)
		},
	}
	return Protocol.New(account).(*client)
}

func TestTheSignatureIsThatOfTheOfficialSDK(t *testing.T) {
	content := sending{PhoneNumberSet: []string{"+8613800138000"}, AppID: "1400000000", SignName: "测试", TemplateID: "1", TemplateParamSet: []string{"1234"}}
	// It is the next day in Beijing, and the scope has the date in UTC.
	request, err := signed(t.Context(), clientAt(Protocol.Address), "SendSms", content, time.Unix(1700000000, 0).In(supplier.Beijing))
	require.NoError(t, err)
	require.Equal(t, "TC3-HMAC-SHA256 Credential=id/2023-11-14/sms/tc3_request, SignedHeaders=content-type;host, "+
		"Signature=60e123591043674e2d612eef1b1f234086e650cec840a1b5a7f1797371d77be0", request.Header.Get("Authorization"))
}

func TestReceiptsCanBePolled(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "PullSmsSendStatus", r.Header.Get("X-TC-Action"))
		fmt.Fprint(w, `{"Response":{"PullSmsSendStatusSet":[{"SerialNo":"14:1","ReportStatus":"FAIL","Description":"MK:0001","UserReceiveTime":1700000000}]}}`)
	}))
	defer server.Close()
	news, err := clientAt(server.URL).Poll(t.Context())
	require.NoError(t, err)
	require.Equal(t, []supplier.Receipt{{ID: "14:1", State: protocol.Undeliverable, Word: "MK:0001", At: time.Unix(1700000000, 0)}}, news.Receipts)
}
