package providers

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func aliyun() kind {
	return kind{
		channel: fixed("sign_name: Shortwire"),
		serve: func(p *Provider, w http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.Header.Get("Authorization"), "ACS3-HMAC-SHA256 Credential="+Login+",") {
				answer{404, `{"Code":"InvalidAccessKeyId.NotFound"}`}.write(w, "")
				return
			}
			q := r.URL.Query()
			p.respond(w, &Message{
				From: q.Get("SignName"), To: q.Get("PhoneNumbers"), Template: q.Get("TemplateCode"), Variables: texts(gjson.Parse(q.Get("TemplateParam")), ""),
				Raw: r.URL.RawQuery, reference: q.Get("OutId"),
			}, answers{
				Delivered: {200, `{"Code":"OK","Message":"OK","BizId":"$ID^0"}`}, Throttled: {400, `{"Code":"Throttling.User"}`},
				Refused: {200, `{"Code":"isv.MOBILE_NUMBER_ILLEGAL"}`}, PhoneLimited: {200, `{"Code":"isv.BUSINESS_LIMIT_CONTROL"}`},
			})
		},
		report: func(p *Provider, m *Message) error {
			return p.postJSON(m.callback, fmt.Sprintf(`[{"phone_number":%s,"biz_id":"%s^0","out_id":%s,"success":%s,"err_code":%q,"sms_size":"1"}]`,
				quoted(m.To), m.ID, quoted(m.reference), m.outcome("true", "false"), m.outcome("DELIVERED", "MK:0001")))
		},
		reply: func(p *Provider, m *Message) error {
			return p.postJSON(p.Callback, fmt.Sprintf(`[{"phone_number":%s,"content":%s,"dest_code":%s,"sequence_id":%s}]`,
				quoted(strings.TrimPrefix(m.From, "+86")), quoted(m.Text), quoted(m.To), m.ID))
		},
	}
}

func tencent() kind {
	status := func(code string) answer {
		return answer{200, `{"Response":{"SendStatusSet":[{"SerialNo":"2028:$ID","Fee":1,"Code":"` + code + `"}]}}`}
	}
	return kind{
		channel: fixed(`app_id: "1400000000", sign_name: Shortwire`),
		serve: func(p *Provider, w http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.Header.Get("Authorization"), "TC3-HMAC-SHA256 Credential="+Login+"/") {
				answer{200, `{"Response":{"Error":{"Code":"AuthFailure.SecretIdNotFound"}}}`}.write(w, "")
				return
			}
			body := readJSON(r)
			m := &Message{From: body.Get("SignName").Str, To: body.Get("PhoneNumberSet.0").Str, Template: body.Get("TemplateId").Str, Variables: map[string]string{}, Raw: body.Raw}
			for i, value := range body.Get("TemplateParamSet").Array() {
				m.Variables[strconv.Itoa(i+1)] = value.Str
			}
			p.respond(w, m, answers{
				Delivered: status("Ok"), Throttled: {200, `{"Response":{"Error":{"Code":"RequestLimitExceeded"}}}`},
				Refused: status("InvalidParameterValue.IncorrectPhoneNumber"), PhoneLimited: status("LimitExceeded.PhoneNumberThirtySecondLimit"),
			})
		},
		report: func(p *Provider, m *Message) error {
			return p.postJSON(m.callback, fmt.Sprintf(`[{"sid":"2028:%s","report_status":%q,"errmsg":%q}]`, m.ID, m.outcome("SUCCESS", "FAIL"), m.outcome("DELIVRD", "UNDELIV")))
		},
		reply: func(p *Provider, m *Message) error {
			return p.postJSON(p.Callback, fmt.Sprintf(`{"nationcode":"86","mobile":%s,"text":%s,"extend":%s,"time":%s}`,
				quoted(strings.TrimPrefix(m.From, "+86")), quoted(m.Text), quoted(m.To), m.ID))
		},
	}
}

func twilio() kind {
	signed := func(p *Provider, target string, form url.Values) error {
		target, _, _ = strings.Cut(target, "#")
		mac := hmac.New(sha1.New, []byte(Password))
		mac.Write([]byte(target))
		for _, name := range slices.Sorted(maps.Keys(form)) {
			mac.Write([]byte(name + form.Get(name)))
		}
		return p.postForm(target, form, "X-Twilio-Signature", base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	return kind{
		serve: func(p *Provider, w http.ResponseWriter, r *http.Request) {
			if login, password, _ := r.BasicAuth(); login != Login || password != Password {
				answer{401, `{"code":20003,"message":"Authenticate"}`}.write(w, "")
				return
			}
			p.respond(w, &Message{
				Kind: strings.TrimSuffix(path.Base(r.URL.Path), ".json"), From: r.FormValue("From"), To: r.FormValue("To"), Text: r.FormValue("Body") + r.FormValue("Twiml"),
				Template: r.FormValue("ContentSid"), Variables: texts(gjson.Parse(r.FormValue("ContentVariables")), ""), callback: r.FormValue("StatusCallback"),
			}, answers{Delivered: {201, `{"sid":"SM$ID","status":"queued"}`}, Throttled: {429, `{"code":20429}`}, Refused: {400, `{"code":21211}`}})
		},
		report: func(p *Provider, m *Message) error {
			if m.Kind == "Calls" {
				return signed(p, m.callback, url.Values{"CallSid": {"SM" + m.ID}, "CallStatus": {m.outcome("completed", "no-answer")}})
			}
			return signed(p, m.callback, url.Values{
				"MessageSid": {"SM" + m.ID}, "To": {m.To}, "MessageStatus": {m.outcome("delivered", "undelivered")}, "ErrorCode": {m.outcome("", "30003")},
			})
		},
		reply: func(p *Provider, m *Message) error {
			return signed(p, p.Callback, url.Values{"MessageSid": {"SM" + m.ID}, "SmsStatus": {"received"}, "From": {m.From}, "To": {m.To}, "Body": {m.Text}})
		},
	}
}
