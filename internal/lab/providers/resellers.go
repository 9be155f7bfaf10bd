package providers

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// plain is a reseller of no particular make, which a channel describes in full.
func plain() kind {
	return kind{
		channel: fixed(`request: {path: /send, headers: {Authorization: "Bearer {{.Password}}"}, ` +
			`json: '{"to": {{.To}}, "from": {{.From}}, "text": {{.Text}}, "ref": {{.ID}}, "callback": {{.Callback}}}'}, ` +
			`answer: {code: "json:code", success: ["0"], id: "json:id"}, results: {"1": throttle, "2": permanent}, ` +
			`receipts: {id: "json:id", status: "json:status", states: {DELIVRD: delivered, "*": failed}}, ` +
			`replies: {id: "json:id", from: "json:from", to: "json:to", text: "json:text"}`),
		serve: func(p *Provider, w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+Password {
				answer{401, ""}.write(w, "")
				return
			}
			body := readJSON(r)
			p.respond(w, &Message{From: body.Get("from").Str, To: body.Get("to").Str, Text: body.Get("text").Str, Raw: body.Raw, callback: body.Get("callback").Str},
				answers{Delivered: {200, `{"code":0,"id":$ID}`}, Throttled: {200, `{"code":1}`}, Refused: {200, `{"code":2}`}, PhoneLimited: {200, `{"code":3}`}})
		},
		report: func(p *Provider, m *Message) error {
			return p.postJSON(m.callback, fmt.Sprintf(`[{"id":%s,"status":%q}]`, m.ID, m.outcome("DELIVRD", "UNDELIV")))
		},
		reply: func(p *Provider, m *Message) error {
			return p.postJSON(p.Callback+"/replies", fmt.Sprintf(`{"id":%s,"from":%s,"to":%s,"text":%s}`, m.ID, quoted(m.From), quoted(m.To), quoted(m.Text)))
		},
	}
}

var ucs2 = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)

func inUCS2(text string) string {
	encoded, _ := ucs2.NewEncoder().String(text) // It has every character.
	return encoded
}

func kannel() kind {
	return kind{
		serve: func(p *Provider, w http.ResponseWriter, r *http.Request) {
			if r.FormValue("password") != Password {
				answer{403, "Authorization failed for sendsms"}.write(w, "")
				return
			}
			p.respond(w, &Message{From: r.FormValue("from"), To: r.FormValue("to"), Text: r.FormValue("text"), Raw: r.URL.RawQuery, callback: r.FormValue("dlr-url")},
				answers{Delivered: {202, "0: Accepted for delivery"}, Throttled: {503, "Temporal failure, try again later."}, Refused: {400, "Number(s) has/have been denied"}})
		},
		report: func(p *Provider, m *Message) error {
			return p.call(http.MethodGet, strings.NewReplacer("%d", m.outcome("1", "2"), "%A", "err%3A"+m.outcome("000", "001")).Replace(m.callback), "")
		},
		reply: func(p *Provider, m *Message) error {
			query := url.Values{"id": {m.ID}, "from": {m.From}, "to": {m.To}, "text": {inUCS2(m.Text)}, "charset": {"UTF-16BE"}}
			return p.call(http.MethodGet, p.Callback+"/replies?"+query.Encode(), "")
		},
	}
}

func jasmin() kind {
	return kind{
		serve: func(p *Provider, w http.ResponseWriter, r *http.Request) {
			if r.FormValue("password") != Password {
				answer{403, `Error "Authentication failure"`}.write(w, "")
				return
			}
			wide, _ := hex.DecodeString(r.FormValue("hex-content"))
			wide, _ = ucs2.NewDecoder().Bytes(wide) // A text that is garbled shows in the message.
			p.respond(w, &Message{From: r.FormValue("from"), To: r.FormValue("to"), Text: r.FormValue("content") + string(wide), callback: r.FormValue("dlr-url")},
				answers{Delivered: {200, `Success "$ID"`}, Throttled: {403, `Error "User throughput exceeded"`}, Refused: {400, `Error "Argument [to] has an invalid value"`}})
		},
		report: func(p *Provider, m *Message) error {
			return errors.Join(
				p.postForm(m.callback, url.Values{"id": {m.ID}, "level": {"1"}, "message_status": {"ESME_ROK"}}),
				p.postForm(m.callback, url.Values{"id": {m.ID}, "level": {"2"}, "message_status": {m.outcome("DELIVRD", "UNDELIV")}, "err": {m.outcome("000", "001")}}))
		},
		reply: func(p *Provider, m *Message) error {
			return p.postForm(p.Callback+"/replies", url.Values{"id": {m.ID}, "from": {m.From}, "to": {m.To}, "content": {inUCS2(m.Text)}, "coding": {"8"}})
		},
	}
}

func vonage() kind {
	status := func(code string) answer {
		return answer{200, `{"message-count":"1","messages":[{"status":"` + code + `","message-id":"$ID"}]}`}
	}
	return kind{
		serve: func(p *Provider, w http.ResponseWriter, r *http.Request) {
			if r.FormValue("api_secret") != Password {
				status("4").write(w, "")
				return
			}
			p.respond(w, &Message{Kind: r.FormValue("type"), From: r.FormValue("from"), To: r.FormValue("to"), Text: r.FormValue("text"), callback: r.FormValue("callback")},
				answers{Delivered: status("0"), Throttled: status("1"), Refused: status("33")})
		},
		report: func(p *Provider, m *Message) error {
			return p.postForm(m.callback, url.Values{"messageId": {m.ID}, "status": {m.outcome("delivered", "failed")}, "err-code": {m.outcome("0", "3")}})
		},
		reply: func(p *Provider, m *Message) error {
			return p.postJSON(p.Callback+"/replies", fmt.Sprintf(`{"messageId":%q,"msisdn":%s,"to":%s,"text":%s}`, m.ID, quoted(m.From[1:]), quoted(m.To), quoted(m.Text)))
		},
	}
}
