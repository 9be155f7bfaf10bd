// Package tencent sends SMS through Tencent Cloud's SendSms, API version 2021-01-11.
package tencent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/tidwall/gjson"
)

// Protocol is "tencent".
var Protocol = &supplier.Protocol{
	Name: "tencent", Address: "https://sms.tencentcloudapi.com", Login: "the SecretId", Password: "the SecretKey",
	NewOptions: func() supplier.Options { return &options{Region: "ap-guangzhou"} },
	New: func(a *supplier.Account) supplier.Supplier {
		return &client{supplier.NewWeb(a), a, a.Options.(*options)}
	},
}

type options struct {
	supplier.Common `key:",inline"`
	AppID           string `key:"app_id"`
	Region          string `key:"region"`
	// SignName is for a text that has no 【signature】, and SenderID for numbers outside the mainland.
	SignName string `key:"sign_name"`
	SenderID string `key:"sender_id"`
	// Poll, unless 0, is how often receipts are fetched.
	Poll time.Duration `key:"poll"`
}

func (o *options) Validate() error {
	if o.AppID == "" {
		return errors.New("app_id: a value is required; give the application's SmsSdkAppId")
	}
	return nil
}

func (o *options) Traits(callbacks bool) supplier.Traits {
	return supplier.Traits{Media: []medium.Medium{medium.SMS}, TemplatesOnly: true, Reports: supplier.OutcomesIf(callbacks || o.Poll > 0)}
}

type client struct {
	*supplier.Web
	account *supplier.Account
	options *options
}

type sending struct {
	PhoneNumberSet   []string
	AppID            string   `json:"SmsSdkAppId"`
	SignName         string   `json:",omitempty"`
	TemplateID       string   `json:"TemplateId"`
	TemplateParamSet []string `json:",omitempty"`
	ExtendCode       string   `json:",omitempty"`
	SenderID         string   `json:"SenderId,omitempty"`
}

func (c *client) Request(ctx context.Context, m *supplier.Message) (*http.Request, error) {
	content := sending{
		PhoneNumberSet: []string{m.To}, AppID: c.options.AppID, SignName: cmp.Or(m.Signature(), c.options.SignName),
		TemplateID: m.Template, ExtendCode: c.account.Extension(m.From),
	}
	for _, variable := range m.Variables {
		content.TemplateParamSet = append(content.TemplateParamSet, variable.Text)
	}
	if !strings.HasPrefix(m.To, "+86") {
		content.SenderID = c.options.SenderID
	}
	return signed(ctx, c, "SendSms", content, time.Now())
}

// signed makes a request with a TC3-HMAC-SHA256 signature.
func signed[T any](ctx context.Context, c *client, action string, content T, now time.Time) (*http.Request, error) {
	const algorithm = "TC3-HMAC-SHA256"
	request, body, err := supplier.PostJSON(ctx, c.account.Address+"/", content)
	if err != nil {
		return nil, err
	}
	timestamp, steps := strconv.FormatInt(now.Unix(), 10), []string{now.UTC().Format(time.DateOnly), "sms", "tc3_request"}
	key, scope := "TC3"+string(c.account.Password), strings.Join(steps, "/")
	for _, step := range steps {
		key = supplier.HMAC(sha256.New, key, step)
	}
	hashed := supplier.HexSHA256(supplier.Canonical(request, []string{"content-type", "host"}, body))
	signature := supplier.HMAC(sha256.New, key, strings.Join([]string{algorithm, timestamp, scope, hashed}, "\n"))
	request.Header.Set("Authorization", fmt.Sprintf("%s Credential=%s/%s, SignedHeaders=content-type;host, Signature=%x", algorithm, c.account.Login, scope, signature))
	request.Header.Set("X-TC-Action", action)
	request.Header.Set("X-TC-Version", "2021-01-11")
	request.Header.Set("X-TC-Region", c.options.Region)
	request.Header.Set("X-TC-Timestamp", timestamp)
	return request, nil
}

var meanings = supplier.Meanings{
	"RequestLimitExceeded":                       supplier.SlowDown,
	"LimitExceeded.PhoneNumberThirtySecondLimit": supplier.PhoneLimit, "LimitExceeded.PhoneNumberOneHourLimit": supplier.PhoneLimit,
	"LimitExceeded.PhoneNumberDailyLimit": supplier.PhoneLimit, "LimitExceeded.PhoneNumberSameContentDailyLimit": supplier.PhoneLimit,
	"LimitExceeded.DeliveryFrequencyLimit":          supplier.PhoneLimit,
	"FailedOperation.TemplateIncorrectOrUnapproved": supplier.BadTemplate, "FailedOperation.SignatureIncorrectOrUnapproved": supplier.BadSender,
	"FailedOperation.MarketingSendTimeConstraint":     supplier.Unrecognised,
	"FailedOperation.InsufficientBalanceInSmsPackage": supplier.BadAccount, "LimitExceeded.AppDailyLimit": supplier.BadAccount,
	"InvalidParameterValue.IncorrectPhoneNumber": supplier.BadNumber, "InvalidParameterValue.ContentLengthLimit": supplier.BadField,
	"InvalidParameterValue.TemplateParameterFormatError": supplier.BadField,
	"FailedOperation.PhoneNumberInBlacklist":             supplier.Barred, "FailedOperation.ContainSensitiveWord": supplier.BadContent,
}

// accountFault matches in any case, as Tencent's own pages differ. "Serivce" is its spelling.
var accountFault = regexp.MustCompile(`(?i)^(AuthFailure|UnauthorizedOperation\.(SdkAppIdIsDisabled|RequestIpNotInWhitelist|SerivceSuspendDueToArrears))`)

func (c *client) Send(ctx context.Context, m *supplier.Message) supplier.Answer {
	request, err := c.Request(ctx, m)
	return c.Exchange(request, err, func(response *supplier.WebAnswer) supplier.Answer {
		answer := gjson.GetBytes(response.Body, "Response")
		switch code := cmp.Or(answer.Get("Error.Code").String(), answer.Get("SendStatusSet.0.Code").String()); {
		case code == "Ok":
			return supplier.Accepted(answer.Get("SendStatusSet.0.SerialNo").String())
		case code == "InternalError.Timeout" || code == "InternalError.SendAndRecvFail":
			return supplier.Doubt(errors.New(code))
		case strings.HasPrefix(code, "InternalError"):
			return supplier.TryAgain.Refusal(code)
		case accountFault.MatchString(code):
			return supplier.BadAccount.Refusal(code)
		default:
			return meanings.Refusal(code, response)
		}
	})
}
