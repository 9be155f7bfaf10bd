// Package aliyun sends SMS through Alibaba Cloud's SendSms, API version 2017-05-25.
package aliyun

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/tidwall/gjson"
)

// Protocol is "aliyun".
var Protocol = &supplier.Protocol{
	Name: "aliyun", Address: "https://dysmsapi.aliyuncs.com", Login: "the AccessKey ID", Password: "the AccessKey secret",
	NewOptions: func() supplier.Options { return new(options) },
	New: func(a *supplier.Account) supplier.Supplier {
		return &client{supplier.NewWeb(a), a, a.Options.(*options)}
	},
}

type options struct {
	supplier.Common `key:",inline"`
	// SignName is for a text that has no 【signature】.
	SignName string `key:"sign_name"`
}

func (*options) Validate() error { return nil }

func (*options) Traits(callbacks bool) supplier.Traits {
	return supplier.Traits{Media: []medium.Medium{medium.SMS}, TemplatesOnly: true, Reports: supplier.OutcomesIf(callbacks)}
}

type client struct {
	*supplier.Web
	account *supplier.Account
	options *options
}

func (c *client) Request(ctx context.Context, m *supplier.Message) (*http.Request, error) {
	query := url.Values{
		"PhoneNumbers": {strings.TrimPrefix(strings.TrimPrefix(m.To, "+86"), "+")}, "SignName": {cmp.Or(m.Signature(), c.options.SignName)},
		"TemplateCode": {m.Template}, "OutId": {m.Reference},
	}
	if len(m.Variables) > 0 {
		named, _ := json.Marshal(m.NamedVariables()) // Strings always encode.
		query.Set("TemplateParam", string(named))
	}
	if extension := c.account.Extension(m.From); extension != "" {
		query.Set("SmsUpExtendCode", extension)
	}
	return signed(ctx, c.account, query, time.Now(), rand.Text())
}

// signed makes a request with an ACS3-HMAC-SHA256 signature.
func signed(ctx context.Context, a *supplier.Account, query url.Values, now time.Time, nonce string) (*http.Request, error) {
	const algorithm = "ACS3-HMAC-SHA256"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.Address+"/?"+strings.ReplaceAll(query.Encode(), "+", "%20"), nil)
	if err != nil {
		return nil, err
	}
	names := []string{"host"}
	for _, header := range [...][2]string{
		{"x-acs-action", "SendSms"}, {"x-acs-content-sha256", supplier.HexSHA256("")}, {"x-acs-date", now.UTC().Format(time.RFC3339)},
		{"x-acs-signature-nonce", nonce}, {"x-acs-version", "2017-05-25"},
	} {
		request.Header.Set(header[0], header[1])
		names = append(names, header[0])
	}
	signature := supplier.HMAC(sha256.New, string(a.Password), algorithm+"\n"+supplier.HexSHA256(supplier.Canonical(request, names, nil)))
	request.Header.Set("Authorization", fmt.Sprintf("%s Credential=%s,SignedHeaders=%s,Signature=%x", algorithm, a.Login, strings.Join(names, ";"), signature))
	request.Header.Set("Accept", "application/json")
	return request, nil
}

var meanings = supplier.Meanings{
	"isp.SYSTEM_ERROR":           supplier.TryAgain,
	"isv.BUSINESS_LIMIT_CONTROL": supplier.PhoneLimit,
	"isv.SMS_SIGN_ILLEGAL":       supplier.BadSender, "isv.SMS_SIGNATURE_SCENE_ILLEGAL": supplier.BadSender,
	"isv.SMS_TEMPLATE_ILLEGAL": supplier.BadTemplate,
	"isv.OUT_OF_SERVICE":       supplier.BadAccount, "isv.AMOUNT_NOT_ENOUGH": supplier.BadAccount, "isv.ACCOUNT_ABNORMAL": supplier.BadAccount,
	"isv.ACCOUNT_NOT_EXISTS": supplier.BadAccount, "isv.DAY_LIMIT_CONTROL": supplier.BadAccount, "isv.MONTH_LIMIT_CONTROL": supplier.BadAccount,
	"isv.DENY_IP_RANGE": supplier.BadAccount, "isp.RAM_PERMISSION_DENY": supplier.BadAccount,
	"SignatureDoesNotMatch": supplier.BadAccount, "InvalidAccessKeyId.NotFound": supplier.BadAccount,
	"isv.SMS_CONTENT_ILLEGAL": supplier.BadContent, "isv.MOBILE_NUMBER_ILLEGAL": supplier.BadNumber,
}

func (c *client) Send(ctx context.Context, m *supplier.Message) supplier.Answer {
	request, err := c.Request(ctx, m)
	answer := c.Exchange(request, err, func(response *supplier.WebAnswer) supplier.Answer {
		switch code := gjson.GetBytes(response.Body, "Code").String(); {
		case code == "OK":
			return supplier.Accepted(gjson.GetBytes(response.Body, "BizId").String())
		case strings.Contains(code, "Throttling"):
			return supplier.SlowDown.Refusal(code)
		default:
			return meanings.Refusal(code, response)
		}
	})
	return answer.ReportedUnder(m.Reference)
}

// ReadCallback takes receipts and replies at the one URL, and tells them apart by their fields.
func (c *client) ReadCallback(call *supplier.Callback) (news supplier.News, _ supplier.Response, _ error) {
	items := gjson.ParseBytes(call.Body)
	if !gjson.ValidBytes(call.Body) || !items.IsArray() {
		return news, supplier.Response{}, errors.New("the body is not a JSON list")
	}
	for _, item := range items.Array() {
		switch field := func(name string) string { return item.Get(name).String() }; {
		case field("biz_id") != "":
			receipt := supplier.Receipt{ID: field("biz_id"), State: protocol.Undeliverable, Word: field("err_code")}
			if receipt.At, _ = time.ParseInLocation(time.DateTime, field("report_time"), supplier.Beijing); item.Get("success").Bool() {
				receipt.State = protocol.Delivered
			}
			news.AddReceipt(receipt, field("out_id"))
		case field("phone_number") != "" && item.Get("content").Exists():
			news.Replies = append(news.Replies, supplier.Reply{
				ID: field("sequence_id"), From: international(field("phone_number")), To: c.account.BaseNumber + field("dest_code"), Text: field("content"),
			})
		}
	}
	return news, supplier.Response{ContentType: "application/json", Body: `{"code":0,"msg":"ok"}`}, nil
}

func international(number string) string {
	if len(number) == len("13800138000") && number[0] == '1' {
		return "+86" + number
	}
	return "+" + strings.TrimPrefix(number, "+")
}
