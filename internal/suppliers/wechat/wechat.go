// Package wechat sends the template messages of a WeChat service account.
package wechat

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/tidwall/gjson"
)

// Protocol is "wechat".
var Protocol = &supplier.Protocol{
	Name: "wechat", Address: "https://api.weixin.qq.com", Login: "the AppID", Password: "the AppSecret",
	NewOptions: func() supplier.Options { return new(options) },
	New: func(a *supplier.Account) supplier.Supplier {
		return &client{Web: supplier.NewWeb(a), account: a, options: a.Options.(*options)}
	},
}

type options struct {
	supplier.Common `key:",inline"`
	// Token and AESKey are those of the account's server settings. AESKey is for the safe mode.
	Token  secret.Text `key:"token"`
	AESKey secret.Text `key:"aes_key"`
}

func (o *options) Validate() error {
	if o.AESKey != "" && len(o.key()) != keySize {
		return errors.New("aes_key: this is not an EncodingAESKey; give its 43 letters and digits")
	}
	return nil
}

func (o *options) Traits(callbacks bool) supplier.Traits {
	return supplier.Traits{Media: []medium.Medium{medium.WeChat}, TemplatesOnly: true, Reports: supplier.OutcomesIf(callbacks && o.Token != "")}
}

type client struct {
	*supplier.Web
	account *supplier.Account
	options *options

	mu      sync.Mutex
	token   string
	renewAt time.Time
}

func (c *client) Connect(ctx context.Context) error {
	_, err := c.accessToken(ctx)
	return err
}

// accessToken asks for the stable token, which is the same for every node.
func (c *client) accessToken(ctx context.Context) (string, error) {
	c.mu.Lock()
	token, fresh := c.token, time.Now().Before(c.renewAt)
	c.mu.Unlock()
	if fresh {
		return token, nil
	}
	request, _, err := supplier.PostJSON(ctx, c.account.Address+"/cgi-bin/stable_token",
		map[string]string{"grant_type": "client_credential", "appid": c.account.Login, "secret": string(c.account.Password)})
	if err != nil {
		return "", err
	}
	response, err := c.Fetch(request)
	if err != nil {
		return "", err
	}
	answer := gjson.ParseBytes(response.Body)
	if token = answer.Get("access_token").String(); token != "" {
		// WeChat gives a new one in the last five minutes of the old.
		c.keep(token, time.Duration(answer.Get("expires_in").Int())*time.Second-4*time.Minute)
		return token, nil
	}
	if code := answer.Get("errcode").Int(); code/1000 == 40 {
		return "", fmt.Errorf("%w: errcode %d", supplier.ErrCredentials, code)
	}
	return "", fmt.Errorf("no token was given: HTTP %d, errcode %d", response.Status, answer.Get("errcode").Int())
}

func (c *client) keep(token string, life time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.token, c.renewAt = token, time.Now().Add(life)
}

func (c *client) Request(ctx context.Context, m *supplier.Message) (*http.Request, error) {
	return c.request(ctx, m, supplier.Mask)
}

func (c *client) request(ctx context.Context, m *supplier.Message, token string) (*http.Request, error) {
	type item struct {
		Value string `json:"value"`
	}
	data := map[string]item{}
	for _, variable := range m.Variables {
		data[variable.Name] = item{variable.Text}
	}
	request, _, err := supplier.PostJSON(ctx, c.account.Address+"/cgi-bin/message/template/send?access_token="+url.QueryEscape(token), struct {
		To       string          `json:"touser"`
		Template string          `json:"template_id"`
		URL      string          `json:"url,omitempty"`
		Data     map[string]item `json:"data"`
		// WeChat drops a repeat of this for ten minutes.
		Reference string `json:"client_msg_id"`
	}{m.To, m.Template, m.URL, data, m.Reference})
	return request, err
}

var meanings = supplier.Meanings{
	"-1": supplier.TryAgain, "45011": supplier.SlowDown,
	"45009": supplier.BadAccount, "40013": supplier.BadAccount, "40164": supplier.BadAccount, "48001": supplier.BadAccount,
	"40003": supplier.BadField, "43004": supplier.Barred, "43101": supplier.Barred, "40037": supplier.BadContent, "47003": supplier.BadField,
}

func (c *client) Send(ctx context.Context, m *supplier.Message) supplier.Answer {
	token, err := c.accessToken(ctx)
	if err != nil {
		return supplier.Answer{Fate: supplier.NotSent, Err: err}
	}
	request, err := c.request(ctx, m, token)
	return c.Exchange(request, err, func(response *supplier.WebAnswer) supplier.Answer {
		switch code := gjson.GetBytes(response.Body, "errcode").String(); code {
		case "0":
			return supplier.Accepted(gjson.GetBytes(response.Body, "msgid").String())
		case "40001", "40014", "42001":
			c.keep("", 0)
			return supplier.TryAgain.Refusal(code)
		default:
			return meanings.Refusal(code, response)
		}
	})
}
