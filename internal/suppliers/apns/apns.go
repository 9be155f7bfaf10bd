// Package apns sends app pushes through Apple's service, with a provider's token.
package apns

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/tidwall/gjson"
)

// Protocol is "apns".
var Protocol = &supplier.Protocol{
	Name: "apns", Address: "https://api.push.apple.com", Login: "the team ID", Password: "the .p8 key, as ${file:PATH}",
	Reaches:    medium.IsAppleToken,
	NewOptions: func() supplier.Options { return new(options) },
	New: func(a *supplier.Account) supplier.Supplier {
		return &client{Web: supplier.NewWeb(a).KeepConnections(), account: a, options: a.Options.(*options)}
	},
	CheckPassword: func(key string) error {
		if _, err := jwt.ParseECPrivateKeyFromPEM([]byte(key)); err != nil {
			return errors.New("this is not an elliptic-curve key in PEM")
		}
		return nil
	},
}

type options struct {
	supplier.Common `key:",inline"`
	KeyID           string `key:"key_id"`
	// Topic is the app's bundle ID.
	Topic string `key:"topic"`
}

func (o *options) Validate() error {
	switch {
	case o.KeyID == "":
		return errors.New("key_id: a value is required; give the ten characters that name the key")
	case o.Topic == "":
		return errors.New("topic: a value is required; give the app's bundle ID")
	}
	return nil
}

func (*options) Traits(bool) supplier.Traits {
	return supplier.Traits{Media: []medium.Medium{medium.Push}, Reports: supplier.Nothing}
}

type client struct {
	*supplier.Web
	account *supplier.Account
	options *options

	mu     sync.Mutex
	token  string
	issued time.Time
}

// renewAfter lies between the 20 minutes before which Apple refuses a new token, and the 60 after which it refuses the old.
const renewAfter = 40 * time.Minute

func (c *client) providerToken() (_ string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.token != "" && time.Since(c.issued) < renewAfter {
		return c.token, nil
	}
	key, err := jwt.ParseECPrivateKeyFromPEM([]byte(c.account.Password))
	if err != nil {
		return "", err
	}
	c.issued = time.Now()
	unsigned := jwt.NewWithClaims(jwt.SigningMethodES256, jwt.RegisteredClaims{Issuer: c.account.Login, IssuedAt: jwt.NewNumericDate(c.issued)})
	unsigned.Header["kid"] = c.options.KeyID
	c.token, err = unsigned.SignedString(key)
	return c.token, err
}

func (c *client) Request(ctx context.Context, m *supplier.Message) (*http.Request, error) {
	return c.request(ctx, m, supplier.Mask)
}

func (c *client) request(ctx context.Context, m *supplier.Message, token string) (*http.Request, error) {
	type alert struct {
		Title string `json:"title,omitempty"`
		Body  string `json:"body"`
	}
	// The tenant's data has a key of its own, so that it cannot replace aps.
	request, _, err := supplier.PostJSON(ctx, c.account.Address+"/3/device/"+m.To, struct {
		APS  map[string]alert  `json:"aps"`
		Data map[string]string `json:"data,omitempty"`
	}{map[string]alert{"alert": {m.Subject, m.Text}}, m.AppData()})
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "bearer "+token)
	request.Header.Set("Apns-Topic", c.options.Topic)
	request.Header.Set("Apns-Push-Type", "alert")
	// A push that is sent again after a doubt replaces the first on the screen.
	request.Header.Set("Apns-Collapse-Id", m.ID.String())
	if m.Class == "marketing" {
		request.Header.Set("Apns-Priority", "5")
	}
	if !m.ValidUntil.IsZero() {
		request.Header.Set("Apns-Expiration", strconv.FormatInt(m.ValidUntil.Unix(), 10))
	}
	return request, nil
}

var meanings = supplier.Meanings{
	"Unregistered": supplier.DeadAddress, "ExpiredToken": supplier.DeadAddress, "BadDeviceToken": supplier.DeadAddress,
	"TooManyRequests": supplier.PhoneLimit, "InternalServerError": supplier.TryAgain, "ServiceUnavailable": supplier.TryAgain, "Shutdown": supplier.TryAgain,
	"ExpiredProviderToken": supplier.TryAgain, "InvalidProviderToken": supplier.BadAccount, "PayloadTooLarge": supplier.BadField,
}

func (c *client) Send(ctx context.Context, m *supplier.Message) supplier.Answer {
	token, err := c.providerToken()
	if err != nil {
		return supplier.Answer{Fate: supplier.NotSent, Err: err}
	}
	request, err := c.request(ctx, m, token)
	return c.Exchange(request, err, func(response *supplier.WebAnswer) supplier.Answer {
		if response.Status == http.StatusOK {
			return supplier.Accepted(response.Header.Get("Apns-Id"))
		}
		code := gjson.GetBytes(response.Body, "reason").String()
		if code == "ExpiredProviderToken" {
			c.forget(token)
		}
		return meanings.Refusal(code, response)
	})
}

func (c *client) forget(token string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.token == token {
		c.token = ""
	}
}
