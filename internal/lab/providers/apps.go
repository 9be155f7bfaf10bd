package providers

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const accessToken = "an-access-token"

func wechat() kind {
	const serverToken = "a-server-token"
	return kind{
		channel: fixed("token: " + serverToken),
		serve: func(p *Provider, w http.ResponseWriter, r *http.Request) {
			switch body := readJSON(r); {
			case r.URL.Path == "/cgi-bin/stable_token" && body.Get("secret").Str == Password:
				answer{200, `{"access_token":"` + accessToken + `","expires_in":7200}`}.write(w, "")
			case r.URL.Query().Get("access_token") != accessToken:
				answer{200, `{"errcode":40001}`}.write(w, "")
			default:
				p.respond(w, &Message{To: body.Get("touser").Str, Template: body.Get("template_id").Str, Variables: texts(body.Get("data"), "value"), Raw: body.Raw},
					answers{Delivered: {200, `{"errcode":0,"errmsg":"ok","msgid":$ID}`}, Throttled: {200, `{"errcode":45011}`}, Refused: {200, `{"errcode":40003}`}})
			}
		},
		report: func(p *Provider, m *Message) error {
			timestamp := strconv.FormatInt(time.Now().Unix(), 10)
			signature := sha1.Sum([]byte(strings.Join(slices.Sorted(slices.Values([]string{serverToken, timestamp, m.ID})), "")))
			return p.call(http.MethodPost, fmt.Sprintf("%s?signature=%x&timestamp=%s&nonce=%s", m.callback, signature, timestamp, m.ID), fmt.Sprintf(
				"<xml><MsgType><![CDATA[event]]></MsgType><Event><![CDATA[TEMPLATESENDJOBFINISH]]></Event><MsgID>%s</MsgID><Status><![CDATA[%s]]></Status></xml>",
				m.ID, m.outcome("success", "failed:user block")))
		},
	}
}

// The keys are made afresh by each process, and open nothing.
var (
	googleKey = sync.OnceValue(func() string { return inPEM(rsa.GenerateKey(rand.Reader, 2048)) })
	appleKey  = sync.OnceValue(func() string { return inPEM(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) })
)

func inPEM(key crypto.Signer, err error) string {
	encoded, unfit := x509.MarshalPKCS8PrivateKey(key)
	if err = errors.Join(err, unfit); err != nil {
		panic(err) // Neither fails for keys of these kinds.
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

func fcm() kind {
	failure := func(status int, code string) answer {
		return answer{status, `{"error":{"details":[{"@type":"type.googleapis.com/google.firebase.fcm.v1.FcmError","errorCode":"` + code + `"}]}}`}
	}
	return kind{
		account: func(p *Provider) string {
			return fmt.Sprintf(`password: '{"project_id":"demo","client_email":"demo@example.com","token_uri":"http://%s/token","private_key":%s}'`, p.Address, quoted(googleKey()))
		},
		serve: func(p *Provider, w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/token" && r.FormValue("assertion") != "":
				answer{200, `{"access_token":"` + accessToken + `","expires_in":3600}`}.write(w, "")
			case r.Header.Get("Authorization") != "Bearer "+accessToken:
				answer{401, `{"error":{"status":"UNAUTHENTICATED"}}`}.write(w, "")
			default:
				push := readJSON(r).Get("message")
				p.respond(w, &Message{
					To: push.Get("token").Str, Subject: push.Get("notification.title").Str, Text: push.Get("notification.body").Str, Variables: texts(push.Get("data"), ""), Raw: push.Raw,
				}, answers{Delivered: {200, `{"name":"projects/demo/messages/$ID"}`}, Throttled: failure(429, "QUOTA_EXCEEDED"), Refused: failure(404, "UNREGISTERED")})
			}
		},
	}
}

func apns() kind {
	return kind{
		channel: fixed("key_id: KEY0123456, topic: com.example.app"),
		account: func(*Provider) string { return fmt.Sprintf("login: %s, password: %s", Login, quoted(appleKey())) },
		serve: func(p *Provider, w http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.Header.Get("Authorization"), "bearer ") {
				answer{403, `{"reason":"InvalidProviderToken"}`}.write(w, "")
				return
			}
			body := readJSON(r)
			p.respond(w, &Message{
				To: path.Base(r.URL.Path), Subject: body.Get("aps.alert.title").Str, Text: body.Get("aps.alert.body").Str, Variables: texts(body.Get("data"), ""), Raw: body.Raw,
			}, answers{
				Delivered: {200, ""}, Throttled: {503, `{"reason":"ServiceUnavailable"}`}, Refused: {410, `{"reason":"Unregistered"}`}, PhoneLimited: {429, `{"reason":"TooManyRequests"}`},
			})
		},
	}
}
