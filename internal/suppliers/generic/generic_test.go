package generic

import (
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func clientOf(t *testing.T, o *options) *client {
	t.Helper()
	require.NoError(t, o.Validate())
	return Protocol.New(&supplier.Account{Address: "https://example.com", Login: "id", Password: "secret", Options: o}).(*client)
}

func sum(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }

func TestRequestsAreEscapedByContextAndSigned(t *testing.T) {
	const text = `a"&<]]>/\ 中`
	m := &supplier.Message{To: "+8613800138000", Body: medium.Body{Text: text}, Template: "7", Variables: []medium.Value{{Name: "v", Text: `"`}}}
	for name, c := range map[string]struct {
		requestOptions
		url, body string
	}{
		"path and query": {
			requestOptions{Path: "/{{.Text}}/{{.National}}", Query: map[string]string{"c": "{{.Text}}", "p": "{{md5 .Password}}", "empty": "{{.From}}"}},
			"/a%22&%3C%5D%5D%3E%2F%5C%20%E4%B8%AD/13800138000?c=a%22%26%3C%5D%5D%3E%2F%5C+%E4%B8%AD&p=" + sum("secret"), "",
		},
		"json": {
			requestOptions{JSON: `{"in": "\"{{.Text}}", "out": {{.Text}}, "n": {{number .Template}}, "o": {{.Variables}}, "s": "{{.Variables}}", "l": [{{range $i, $v := .Values}}{{if $i}},{{end}}"{{$v}}"{{end}}]}`},
			"/", `{"in": "\"a\"\u0026\u003c]]\u003e/\\ 中", "out": "a\"\u0026\u003c]]\u003e/\\ 中", "n": 7, "o": {"v":"\""}, "s": "{\"v\":\"\\\"\"}", "l": ["\""]}`,
		},
		"xml": {requestOptions{XML: `<m t="{{.Text}}"><![CDATA[{{.Text}}]]></m>`}, "/", `<m t="a&#34;&amp;&lt;]]&gt;/\ 中"><![CDATA[a"&<]]]]><![CDATA[>/\ 中]]></m>`},
		"gbk": {requestOptions{Form: map[string]string{"c": `{{trimPrefix "a\"&<]]>/\\ " .Text}}`}, Charset: "gbk"}, "/", "c=%D6%D0"},
		"sorted pairs": {
			requestOptions{Form: map[string]string{"b": "{{.Login}}", "a": "{{.CountryCode}}", "sign": `{{upper (md5 (print .Password "&" (pairs "=" "&" .Fields) "&" .Password))}}`}},
			"/", "a=86&b=id&sign=" + strings.ToUpper(sum("secret&a=86&b=id&secret")),
		},
		"time and wrapping": {
			requestOptions{JSON: `{"t": {{.Time.Unix}}, "d": {{date "20060102150405" "Asia/Shanghai" .Time}}}`, Wrap: "{{base64 .Body}}"},
			"/", base64.StdEncoding.EncodeToString([]byte(`{"t": 1700000000, "d": "20231115061320"}`)),
		},
	} {
		one := clientOf(t, &options{Request: c.requestOptions})
		v := one.values(one.account, m)
		v.Time = time.Unix(1700000000, 0)
		request, err := one.send.make(t.Context(), one.account.Address, v)
		require.NoError(t, err, name)
		body, err := io.ReadAll(cmp.Or[io.Reader](request.Body, http.NoBody))
		require.NoError(t, err)
		assert.Equal(t, []string{c.url, c.body}, []string{request.URL.RequestURI(), string(body)}, name)
	}
}

func TestTextCannotAddAHeaderAndANonceIsTheSameThroughARequest(t *testing.T) {
	c := clientOf(t, &options{Request: requestOptions{Query: map[string]string{"n": "{{.Nonce}}"}, Headers: map[string]string{"N": "{{.Nonce}}", "T": "{{.Text}}"}}})
	request, err := c.Request(t.Context(), new(supplier.Message))
	require.NoError(t, err)
	require.Equal(t, "n="+request.Header.Get("N"), request.URL.RawQuery)
	_, err = c.Request(t.Context(), &supplier.Message{Body: medium.Body{Text: "a\r\nX: y"}})
	require.ErrorContains(t, err, "line break")
}

func TestAnswersAreRead(t *testing.T) {
	coded := func(code, id string) answerOptions { return answerOptions{Code: code, Success: []string{"0"}, ID: id} }
	parts := coded("json:messages.#.status", "json:messages.#.id")
	patterns := answerOptions{Patterns: map[protocol.Result]string{protocol.Success: "^OK", protocol.Retry: "busy"}, ID: `regex:OK (\w+)`}
	for _, c := range []struct {
		answerOptions
		status int
		body   string
		want   supplier.Answer
	}{
		{coded("json:code", "json:id"), 200, "\uFEFF" + `{"code":0,"id":18446744073709551615}`, supplier.Accepted("18446744073709551615")},
		{coded("xml://code", "xml://id"), 200, `<r><code> 0 </code><id>a</id></r>`, supplier.Accepted("a")},
		{coded("body", "header:Id"), 200, "0\n", supplier.Accepted("h")},
		{coded("body", ""), 200, "41", supplier.Refused(protocol.AccountFatal, "41", "")},
		{coded("body", ""), 200, "99", supplier.Refused(protocol.Reroute, "99", "")},
		{coded("json:code", ""), 429, "", supplier.Refused(protocol.Throttle, "HTTP 429", "")},
		{coded("json:code", ""), 200, "<html>", supplier.Answer{Fate: supplier.InDoubt}},
		{answerOptions{}, 502, "", supplier.Answer{Fate: supplier.InDoubt}},
		{parts, 200, `{"messages":[{"status":"0","id":"a"},{"status":"0","id":"b"}]}`, supplier.Accepted("a", "b")},
		{parts, 200, `{"messages":[{"status":"0","id":"a"},{"status":"1"}]}`, supplier.Answer{Fate: supplier.InDoubt}},
		{patterns, 200, "OK 7", supplier.Accepted("7")},
		{patterns, 200, "too busy", supplier.Refused(protocol.Retry, "busy", "")},
	} {
		o := &options{Request: requestOptions{Path: "/"}, Answer: c.answerOptions, Common: results(map[protocol.Result][]string{protocol.AccountFatal: {"41"}})}
		got := clientOf(t, o).read(&supplier.WebAnswer{Status: c.status, Header: http.Header{"Id": {"h"}}, Body: []byte(c.body)})
		got.Err = nil
		assert.Equal(t, c.want, got, c.body)
	}
}

func formCall(body string) *supplier.Callback {
	return &supplier.Callback{Body: []byte(body), Header: func(string) string { return "application/x-www-form-urlencoded" }}
}

func TestReceiptsAreFoundInAnyWrapping(t *testing.T) {
	const list = `[{"sid":9007199254740993,"s":"OK"},{"sid":2,"s":"NO"}]`
	for body, c := range map[string]struct {
		ListOptions
		id, status string
	}{
		list:                    {ListOptions{}, "json:sid", "json:s"},
		`{"data":` + list + `}`: {ListOptions{Each: "json:data"}, "field:sid", "field:s"},
		"sms_status=" + url.QueryEscape(url.QueryEscape(list)):                               {ListOptions{Within: "field:sms_status"}, "json:sid", "json:s"},
		"<all><r><sid>9007199254740993</sid><s>OK</s></r><r><sid>2</sid><s>NO</s></r></all>": {ListOptions{Each: "xml://r"}, "xml:sid", "xml:s"},
	} {
		o := &options{Request: requestOptions{Path: "/"}, Answer: answerOptions{ID: ours}}
		o.Receipts = receiptOptions{ListOptions: c.ListOptions, ID: c.id, Status: c.status, States: map[string]string{"OK": "delivered", "*": "failed"}}
		news, _, err := clientOf(t, o).ReadCallback(formCall(body))
		require.NoError(t, err, body)
		require.Equal(t, []supplier.Receipt{{ID: "9007199254740993", State: protocol.Delivered, Word: "OK"}, {ID: "2", State: protocol.Undeliverable, Word: "NO"}}, news.Receipts)
	}
}

func TestVonagesSignatureIsCheckedAndALongReplyComesInPieces(t *testing.T) {
	c := clientOf(t, &options{Preset: "vonage", Secrets: map[string]secret.Text{"signature": "secret"}})
	call := formCall("msisdn=447700900123&text=a%26b%3Dc&timestamp=1700000000&sig=65CF2D60EE95C45CE8ED61C1BC2AE6CF")
	call.Path = repliesPath
	news, _, err := c.ReadCallback(call)
	require.NoError(t, err)
	require.Equal(t, []supplier.Reply{{From: "447700900123", Text: "a&b=c"}}, news.Replies)

	call.Body = append(call.Body, "&concat-ref=1&concat-part=2&concat-total=3"...)
	_, _, err = c.ReadCallback(call)
	require.ErrorIs(t, err, supplier.ErrSignature)
	news, _, err = clientOf(t, &options{Preset: "vonage"}).ReadCallback(call)
	require.NoError(t, err)
	require.Equal(t, []uint8{2, 3}, []uint8{news.Replies[0].Index, news.Replies[0].Total})
}

func TestAFaultyDescriptionIsRefusedByName(t *testing.T) {
	path := requestOptions{Path: "/"}
	for want, o := range map[string]options{
		"request: it says nothing":      {},
		"preset: there is none":         {Preset: "nexmo"},
		"can't evaluate field Phone":    {Request: requestOptions{Path: "/{{.Phone}}"}},
		`function "md4" not defined`:    {Request: requestOptions{Path: "/{{md4 .To}}"}},
		"does not make JSON":            {Request: requestOptions{JSON: `{"to": {{.To}},}`}},
		"it has several bodies":         {Request: requestOptions{JSON: "{}", XML: "<a/>"}},
		`answer: "code" is not a place`: {Request: path, Answer: answerOptions{Code: "code", Success: []string{"0"}}},
		"receipts need an id":           {Request: path, Receipts: receiptOptions{ID: "json:id"}},
		`"arrived" is not a state`:      {Preset: "kannel", Receipts: receiptOptions{States: map[string]string{"1": "arrived"}}},
	} {
		require.ErrorContains(t, o.Validate(), want)
	}
}
