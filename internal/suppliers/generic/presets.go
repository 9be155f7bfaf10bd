package generic

import (
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

// presets take the configuration, as some of what they say depends on it.
var presets = map[string]func(*options) *options{"kannel": kannel, "jasmin": jasmin, "vonage": vonage}

func results(byResult map[protocol.Result][]string) supplier.Common {
	common := supplier.Common{Results: map[string]protocol.Result{}}
	for result, codes := range byResult {
		for _, code := range codes {
			common.Results[code] = result
		}
	}
	return common
}

func kannel(*options) *options {
	return &options{
		Common: results(map[protocol.Result][]string{protocol.Permanent: {"HTTP 400"}}), Binary: true,
		Request: requestOptions{Method: http.MethodGet, Path: "/cgi-bin/sendsms", Query: map[string]string{
			"username": "{{.Login}}", "password": "{{.Password}}", "from": "{{.From}}", "to": "{{.To}}", "text": "{{.Text}}", "udh": "{{.UDH}}",
			"charset": "{{if not .Binary}}UTF-8{{end}}", "coding": "{{if .Binary}}1{{else if .Unicode}}2{{end}}",
			"validity": "{{with .ValidMinutes}}{{.}}{{end}}", "dlr-mask": "{{if .Callback}}19{{end}}",
			"dlr-url": "{{with .Callback}}{{.}}?id={{$.ID}}&status=%d&answer=%A{{end}}",
		}},
		Answer: answerOptions{ID: ours},
		Receipts: receiptOptions{
			ID: "field:id", Status: "field:status", Error: `field:answer regex:\berr:(\w+)`,
			States: map[string]string{"1": "delivered", "2": "failed", "16": "rejected", "34": "expired"},
		},
		Replies: replyOptions{
			ID: "field:id", From: "field:from", To: "field:to", Text: "field:text", Charset: "field:charset", Charsets: map[string]string{"8-BIT": binaryText},
		},
	}
}

func jasmin(*options) *options {
	const tooFast = `Error "User throughput exceeded`
	answered := ListOptions{Answer: "ACK/Jasmin"}
	return &options{
		Common: results(map[protocol.Result][]string{protocol.Throttle: {tooFast}, protocol.Permanent: {"HTTP 400"}, protocol.Retry: {"HTTP 500"}}),
		Request: requestOptions{Path: "/send", Form: map[string]string{
			"username": "{{.Login}}", "password": "{{.Password}}", "from": "{{.From}}", "to": "{{.Digits}}",
			"content": "{{if not .Unicode}}{{.Text}}{{end}}", "coding": "{{if .Unicode}}8{{end}}", "hex-content": "{{if .Unicode}}{{hex (ucs2 .Text)}}{{end}}",
			"validity-period": "{{with .ValidMinutes}}{{.}}{{end}}", "dlr": "{{if .Callback}}yes{{end}}", "dlr-url": "{{.Callback}}",
			"dlr-level": "{{if .Callback}}3{{end}}", "dlr-method": "{{if .Callback}}POST{{end}}",
		}},
		Answer: answerOptions{Code: "regex:^(Success|" + tooFast + ")", Success: []string{"Success"}, ID: `regex:^Success "([^"]+)"`},
		Receipts: receiptOptions{
			ListOptions: answered, ID: "field:id", Status: "field:message_status", Error: "field:err",
			// At level 1 the status is the SMSC's answer, so any that is not named here is a refusal.
			States: map[string]string{
				"ESME_ROK": "pending", "ENROUTE": "pending", "ACCEPTD": "pending", "DELIVRD": "delivered", "EXPIRED": "expired", "UNKNOWN": "unknown",
				"REJECTD": "rejected", otherStatus: "failed",
			},
		},
		Replies: replyOptions{
			ListOptions: answered, ID: "field:id", From: "field:from", To: "field:to", Text: "field:content", Charset: "field:coding",
			// Some versions write the coding as its one octet.
			Charsets: map[string]string{
				"0": "UTF-8", "1": "UTF-8", "2": binaryText, "3": "ISO-8859-1", "4": binaryText, "8": "UTF-16BE",
				"\x00": "UTF-8", "\x01": "UTF-8", "\x02": binaryText, "\x03": "ISO-8859-1", "\x04": binaryText, "\x08": "UTF-16BE",
			},
		},
	}
}

func vonage(given *options) *options {
	o := &options{
		Common: results(map[protocol.Result][]string{
			protocol.Throttle: {"1", "10"}, protocol.Retry: {"5"}, protocol.AccountFatal: {"4", "8", "9", "11", "14", "32"},
			protocol.Permanent: {"2", "3", "6", "7", "12", "23", "33"},
		}),
		Binary: true,
		Request: requestOptions{Path: "/sms/json", Form: map[string]string{
			"api_key": "{{.Login}}", "api_secret": "{{.Password}}", "from": `{{trimPrefix "+" .From}}`, "to": "{{.Digits}}", "client-ref": "{{.ID}}",
			"type": "{{if or .Binary .UDH}}binary{{else if .Unicode}}unicode{{else}}text{{end}}", "text": "{{if not (or .Binary .UDH)}}{{.Text}}{{end}}",
			"body": "{{if or .Binary .UDH}}{{hex .Text}}{{end}}", "udh": "{{hex .UDH}}",
			"ttl": "{{with .ValidSeconds}}{{if lt . 20}}20{{else}}{{.}}{{end}}000{{end}}", "callback": "{{.Callback}}",
		}},
		Answer: answerOptions{Code: "json:messages.#.status", Success: []string{"0"}, ID: "json:messages.#.message-id"},
		Receipts: receiptOptions{
			ID: "field:messageId", Status: "field:status", Error: "field:err-code",
			States: map[string]string{"delivered": "delivered", "expired": "expired", "failed": "failed", "rejected": "rejected", "unknown": "unknown"},
		},
		Replies: replyOptions{
			ID: "field:messageId", From: "field:msisdn", To: "field:to", Text: "field:text", Ref: "field:concat-ref", Part: "field:concat-part", Parts: "field:concat-total",
		},
	}
	if given.Secrets["signature"] != "" {
		o.Verify.Given, o.Verify.Wanted = "field:sig", `{{md5 (print "&" (pairs "=" "&" (replaceAny "&=" "_" (without "sig" .Fields))) .Secrets.signature)}}`
	}
	return o
}
