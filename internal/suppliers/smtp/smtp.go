// Package smtp submits email to a mail server, and takes its delivery status notifications.
package smtp

import (
	"cmp"
	"context"
	"crypto"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"strings"
	"time"

	"github.com/emersion/go-sasl"
	gosmtp "github.com/emersion/go-smtp"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

// Protocol is "smtp".
var Protocol = &supplier.Protocol{
	Name: "smtp", Endpoint: supplier.HostAndPort, Window: 4,
	NewOptions: func() supplier.Options { return new(options) },
	New: func(a *supplier.Account) supplier.Supplier {
		c := &client{account: a, options: a.Options.(*options), idle: make(chan *connection, a.Window)}
		c.from, _ = mail.ParseAddress(c.options.From) // Validate has read it, and the key.
		c.dkimKey, _ = parseKey(c.options.DKIM.Key)
		return c
	},
}

type options struct {
	supplier.Common `key:",inline"`
	// From is the sender for tenants that have no email_senders.
	From string `key:"from"`
	// ImplicitTLS begins with TLS, in place of STARTTLS. Port 465 always does.
	ImplicitTLS bool `key:"implicit_tls"`
	DKIM        struct {
		// Domain defaults to that of From.
		Domain   string      `key:"domain"`
		Selector string      `key:"selector"`
		Key      secret.Text `key:"key"`
	} `key:"dkim"`
	// Bounces has the envelope's sender, and the port to which mail for it is forwarded.
	Bounces struct {
		Address string `key:"address"`
		Listen  string `key:"listen"`
	} `key:"bounces"`
}

func (o *options) Validate() error {
	if _, err := medium.Email.ReadAddress(o.From); err != nil {
		return errors.New(`from: an email address is required; write it like "Shop <codes@example.com>"`)
	}
	if _, err := parseKey(o.DKIM.Key); o.DKIM.Key+secret.Text(o.DKIM.Selector+o.DKIM.Domain) != "" && (err != nil || o.DKIM.Selector == "") {
		return errors.New("dkim: a selector and an RSA or Ed25519 key in PEM are required; write it like {selector: s1, key: \"${file:dkim.pem}\"}")
	}
	if bare, _ := medium.Email.ReadAddress(o.Bounces.Address); bare != o.Bounces.Address || (bare == "") != (o.Bounces.Listen == "") {
		return errors.New(`bounces: a bare address and a port are required; write it like {address: bounce@bounces.example.com, listen: ":2525"}`)
	}
	return nil
}

func (o *options) Traits(bool) supplier.Traits {
	traits := supplier.Traits{Media: []medium.Medium{medium.Email}, Reports: supplier.Nothing, Listen: o.Bounces.Listen}
	if traits.Listen != "" {
		traits.Reports = supplier.Failures
	}
	return traits
}

type client struct {
	account *supplier.Account
	options *options
	from    *mail.Address
	dkimKey crypto.Signer
	idle    chan *connection
}

type connection struct {
	*gosmtp.Client
	socket net.Conn
	used   time.Time
}

// mostIdle is well under the five minutes after which a server may hang up (RFC 5321 4.5.3.2.7).
const mostIdle = 30 * time.Second

func (c *client) Connect(ctx context.Context) error {
	conn, err := c.open(ctx)
	if err == nil {
		c.put(conn)
	}
	return err
}

func (c *client) open(ctx context.Context) (*connection, error) {
	socket, err := c.account.Dial(ctx, c.account.Address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	session, err := c.greet(socket)
	if err == nil {
		err = c.logIn(session)
	}
	if err != nil {
		socket.Close()
		return nil, err
	}
	return &connection{Client: session, socket: socket}, nil
}

// greet never goes on without TLS when the channel has it.
func (c *client) greet(socket net.Conn) (session *gosmtp.Client, err error) {
	host, port, _ := net.SplitHostPort(c.account.Address)
	settings := c.account.TLS.Clone()
	if settings != nil {
		settings.ServerName = cmp.Or(settings.ServerName, host)
	}
	switch {
	case settings == nil:
		session = gosmtp.NewClient(socket)
	case c.options.ImplicitTLS || port == "465":
		session = gosmtp.NewClient(tls.Client(socket, settings))
	default:
		if session, err = gosmtp.NewClientStartTLS(socket, settings); err != nil {
			return nil, err
		}
	}
	return session, session.Hello(domainOf(c.from.Address))
}

func (c *client) logIn(session *gosmtp.Client) error {
	if c.account.Login == "" {
		return nil
	}
	mechanism := sasl.NewPlainClient("", c.account.Login, string(c.account.Password))
	if !session.SupportsAuth(sasl.Plain) && session.SupportsAuth(sasl.Login) {
		mechanism = sasl.NewLoginClient(c.account.Login, string(c.account.Password))
	}
	err := session.Auth(mechanism)
	if refusal, ok := errors.AsType[*gosmtp.SMTPError](err); ok && !refusal.Temporary() {
		return fmt.Errorf("%w: %d", supplier.ErrCredentials, refusal.Code)
	}
	return err
}

// take returns nil if no connection is waiting.
func (c *client) take() *connection {
	for {
		select {
		case conn := <-c.idle:
			if time.Since(conn.used) < mostIdle {
				return conn
			}
			conn.socket.Close()
		default:
			return nil
		}
	}
}

func (c *client) put(conn *connection) {
	conn.used = time.Now()
	select {
	case c.idle <- conn:
	default:
		conn.socket.Close()
	}
}

func (c *client) Close() {
	for conn := c.take(); conn != nil; conn = c.take() {
		conn.socket.Close()
	}
}

func domainOf(address string) string { return address[strings.LastIndexByte(address, '@')+1:] }
