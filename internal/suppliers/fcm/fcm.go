// Package fcm sends app pushes through Firebase Cloud Messaging's HTTP v1 API.
package fcm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"
)

// Protocol is "fcm".
var Protocol = &supplier.Protocol{
	Name: "fcm", Address: "https://fcm.googleapis.com", Password: "the service account's JSON key, as ${file:PATH}",
	Reaches:    func(token string) bool { return !medium.IsAppleToken(token) },
	NewOptions: func() supplier.Options { return new(options) },
	New:        newClient,
	CheckPassword: func(key string) error {
		if !gjson.Valid(key) || slices.ContainsFunc(gjson.GetMany(key, "project_id", "client_email", "private_key"), func(r gjson.Result) bool { return r.Str == "" }) {
			return errors.New("this is not the JSON key of a service account")
		}
		return nil
	},
}

type options struct {
	supplier.Common `key:",inline"`
}

func (*options) Validate() error { return nil }

func (*options) Traits(bool) supplier.Traits {
	return supplier.Traits{Media: []medium.Medium{medium.Push}, Reports: supplier.Nothing}
}

type client struct {
	*supplier.Web
	target string
	tokens oauth2.TokenSource
}

func newClient(a *supplier.Account) supplier.Supplier {
	key, web := gjson.Parse(string(a.Password)), supplier.NewWeb(a)
	login := jwt.Config{
		Email: key.Get("client_email").Str, PrivateKey: []byte(key.Get("private_key").Str), PrivateKeyID: key.Get("private_key_id").Str,
		TokenURL: cmp.Or(key.Get("token_uri").Str, "https://oauth2.googleapis.com/token"), Scopes: []string{"https://www.googleapis.com/auth/firebase.messaging"},
	}
	return &client{
		Web: web, target: a.Address + "/v1/projects/" + url.PathEscape(cmp.Or(key.Get("project_id").Str, "PROJECT")) + "/messages:send",
		tokens: login.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, web.Client())),
	}
}

func (c *client) Connect(ctx context.Context) error {
	_, err := c.tokens.Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.Response.StatusCode/100 == 4 {
		return fmt.Errorf("%w: HTTP %d", supplier.ErrCredentials, refusal.Response.StatusCode)
	}
	if err != nil {
		return err
	}
	return c.Web.Connect(ctx)
}

type push struct {
	Token        string `json:"token"`
	Notification struct {
		Title string `json:"title,omitempty"`
		Body  string `json:"body"`
	} `json:"notification"`
	Data    map[string]string `json:"data,omitempty"`
	Android struct {
		Priority string `json:"priority"`
		TTL      string `json:"ttl,omitempty"`
	} `json:"android"`
}

func (c *client) Request(ctx context.Context, m *supplier.Message) (*http.Request, error) {
	return c.request(ctx, m, supplier.Mask)
}

func (c *client) request(ctx context.Context, m *supplier.Message, token string) (*http.Request, error) {
	const longestTTL = 28 * 24 * time.Hour
	p := push{Token: m.To, Data: m.AppData()}
	if p.Notification.Title, p.Notification.Body, p.Android.Priority = m.Subject, m.Text, "high"; m.Class == "marketing" {
		p.Android.Priority = "normal"
	}
	if !m.ValidUntil.IsZero() {
		p.Android.TTL = fmt.Sprintf("%.0fs", min(max(time.Until(m.ValidUntil), 0), longestTTL).Seconds())
	}
	request, _, err := supplier.PostJSON(ctx, c.target, map[string]push{"message": p})
	if err == nil {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request, err
}

var meanings = supplier.Meanings{
	"UNREGISTERED": supplier.DeadAddress, "QUOTA_EXCEEDED": supplier.SlowDown, "UNAVAILABLE": supplier.TryAgain, "INTERNAL": supplier.TryAgain,
	"INVALID_ARGUMENT": supplier.BadField, "SENDER_ID_MISMATCH": supplier.NotHere,
	// It concerns the app's key for Apple or the web, and so only some devices.
	"THIRD_PARTY_AUTH_ERROR": {Result: protocol.Reroute, Reason: reason.CarrierAccount},
}

func (c *client) Send(ctx context.Context, m *supplier.Message) supplier.Answer {
	token, err := c.tokens.Token()
	if err != nil {
		return supplier.Answer{Fate: supplier.NotSent, Err: err}
	}
	request, err := c.request(ctx, m, token.AccessToken)
	return c.Exchange(request, err, func(response *supplier.WebAnswer) supplier.Answer {
		answer := gjson.ParseBytes(response.Body)
		if name := answer.Get("name").String(); response.Status == http.StatusOK && name != "" {
			return supplier.Accepted(path.Base(name))
		}
		return meanings.Refusal(cmp.Or(answer.Get("error.details.#.errorCode|0").String(), answer.Get("error.status").String()), response)
	})
}
