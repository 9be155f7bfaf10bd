package interop

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const awkward = `a"b&c=d+e *~'(!) <验证码> 📦`

type sdkInput struct {
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Fields  map[string]string `json:"fields"`
	Body    string            `json:"body"`
	Login   string            `json:"login"`
	Secret  string            `json:"secret"`
}

func askSDK(t *testing.T, provider string, input sdkInput) string {
	t.Helper()
	find := exec.Command(testenv.Program(t, "node"), "-e", "require.resolve('twilio')")
	if find.Dir = testenv.Root(); find.Run() != nil {
		testenv.Missing(t, "the providers' npm packages (npm ci)")
	}
	encoded, err := json.Marshal(input)
	require.NoError(t, err)
	sdk := exec.Command(find.Path, "testdata/sdk.js", provider)
	sdk.Stdin, sdk.Stderr = bytes.NewReader(encoded), t.Output()
	answer, err := sdk.Output()
	require.NoError(t, err)
	return string(answer)
}

// supplierOf opens no connection, so its address is never called.
func supplierOf(t *testing.T, keys string) supplier.Supplier {
	channel := &rig.Parse(t, "channels: [{name: c, accounts: [{name: main, login: id, password: secret}], "+keys+"}]").Channels[0]
	a := &channel.Accounts[0]
	return channel.Supplier.New(&supplier.Account{Address: a.Address, Login: a.Login, Password: a.Password, Options: a.Options.(supplier.Options)})
}

func TestTheOfficialSDKsSignOurRequestsAsWeDo(t *testing.T) {
	t.Parallel()
	for provider, keys := range map[string]string{"aliyun": "protocol: aliyun", "tencent": `protocol: tencent, options: {app_id: "1"}`} {
		request, err := supplierOf(t, keys).(supplier.Previewer).Request(t.Context(), &supplier.Message{
			To: "+8613800138000", Template: "1", Body: medium.Body{Text: "【测 试】"}, Variables: []medium.Value{{Name: "code", Text: awkward}},
		})
		require.NoError(t, err)
		body, err := io.ReadAll(cmp.Or[io.Reader](request.Body, http.NoBody))
		require.NoError(t, err)
		input := sdkInput{URL: request.URL.String(), Headers: map[string]string{}, Body: string(body), Login: "id", Secret: "secret"}
		for name := range request.Header {
			input.Headers[strings.ToLower(name)] = request.Header.Get(name)
		}
		assert.Equal(t, askSDK(t, provider, input), request.Header.Get("Authorization"), provider)
	}
}

func formOf(fields map[string]string) url.Values {
	form := url.Values{}
	for name, value := range fields {
		form.Set(name, value)
	}
	return form
}

func TestWeTakeTheCallbacksThatTheOfficialSDKsSign(t *testing.T) {
	t.Parallel()
	read := func(keys string, call supplier.Callback, header string) supplier.News {
		call.Header = func(string) string { return header }
		news, _, err := supplierOf(t, keys).(supplier.CallbackReader).ReadCallback(&call)
		require.NoError(t, err, keys)
		return news
	}

	input := sdkInput{URL: "https://sms.example.net/callbacks/x?ref=1", Secret: "secret", Fields: map[string]string{"MessageSid": "SM1", "From": "+447700900123", "Body": awkward, "body": ""}}
	news := read("protocol: twilio", supplier.Callback{URL: input.URL, Body: []byte(formOf(input.Fields).Encode())}, askSDK(t, "twilio", input))
	assert.Equal(t, awkward, news.Replies[0].Text)

	// Vonage's SDK only verifies, so both it and the gateway are given one signature.
	input.Fields = map[string]string{"msisdn": "447700900123", "text": awkward}
	input.Fields["sig"] = fmt.Sprintf("%x", md5.Sum([]byte("&msisdn=447700900123&text="+strings.NewReplacer("&", "_", "=", "_").Replace(awkward)+"secret")))
	assert.Equal(t, "true", askSDK(t, "vonage", input))
	news = read(`protocol: http, address: "https://example.com", options: {preset: vonage, secrets: {signature: secret}}`, supplier.Callback{Path: "/replies", Query: formOf(input.Fields)}, "")
	assert.Equal(t, awkward, news.Replies[0].Text)

	input = sdkInput{
		Login: "id", Secret: strings.Repeat("k", 43), Fields: map[string]string{"token": "t", "timestamp": "1700000000", "nonce": "n1"},
		Body: "<xml><Event>TEMPLATESENDJOBFINISH</Event><MsgID>9007199254740993</MsgID><Status><![CDATA[failed: system failed]]></Status></xml>",
	}
	made, query := strings.Fields(askSDK(t, "wechat", input)), formOf(input.Fields)
	query["signature"], query["msg_signature"] = made[1:2], made[2:]
	news = read("protocol: wechat, options: {token: t, aes_key: "+input.Secret+"}", supplier.Callback{Query: query, Body: []byte("<xml><Encrypt>" + made[0] + "</Encrypt></xml>")}, "")
	assert.Equal(t, []supplier.Receipt{{ID: "9007199254740993", State: protocol.Undeliverable, Word: "failed: system failed"}}, news.Receipts)
}
