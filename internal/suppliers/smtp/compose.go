package smtp

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"time"

	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-msgauth/dkim"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

func (c *client) sender(m *supplier.Message) *mail.Address {
	if own, err := mail.ParseAddress(m.From); err == nil {
		return own
	}
	return c.from
}

func (c *client) compose(m *supplier.Message) ([]byte, error) {
	var header mail.Header
	from := c.sender(m)
	header.SetDate(time.Now())
	header.SetAddressList("From", []*mail.Address{from})
	header.SetAddressList("To", []*mail.Address{{Address: m.To}})
	header.SetSubject(m.Subject)
	// It is the same in every try, so that a mailbox can drop a repeat.
	header.SetMessageID(m.ID.String() + "@" + domainOf(from.Address))
	header.Set("Auto-Submitted", "auto-generated")
	if m.Unsubscribe != "" {
		header.Set("List-Unsubscribe", "<"+m.Unsubscribe+">")
		header.Set("List-Unsubscribe-Post", "List-Unsubscribe=One-Click")
	}
	var content bytes.Buffer
	if err := writeBody(&content, header, m); err != nil || c.dkimKey == nil {
		return content.Bytes(), err
	}
	var signed bytes.Buffer
	err := dkim.Sign(&signed, &content, &dkim.SignOptions{
		Domain: cmp.Or(c.options.DKIM.Domain, domainOf(c.from.Address)), Selector: c.options.DKIM.Selector, Signer: c.dkimKey,
		HeaderCanonicalization: dkim.CanonicalizationRelaxed, BodyCanonicalization: dkim.CanonicalizationRelaxed,
	})
	return signed.Bytes(), err
}

func writeBody(to io.Writer, header mail.Header, m *supplier.Message) error {
	inUTF8 := map[string]string{"charset": "utf-8"}
	if m.Text == "" || m.HTML == "" {
		if header.SetContentType("text/plain", inUTF8); m.HTML != "" {
			header.SetContentType("text/html", inUTF8)
		}
		part, err := mail.CreateSingleInlineWriter(to, header)
		return fill(part, err, m.Text+m.HTML)
	}
	both, err := mail.CreateInlineWriter(to, header)
	if err != nil {
		return err
	}
	for _, form := range [...]struct{ kind, text string }{{"text/plain", m.Text}, {"text/html", m.HTML}} {
		var own mail.InlineHeader
		own.SetContentType(form.kind, inUTF8)
		part, err := both.CreatePart(own)
		if err = fill(part, err, form.text); err != nil {
			return err
		}
	}
	return both.Close()
}

func fill(part io.WriteCloser, err error, text string) error {
	if err != nil {
		return err
	}
	_, err = io.WriteString(part, text)
	return errors.Join(err, part.Close())
}

var errNotKey = errors.New("not a private key in PEM")

func parseKey(text secret.Text) (crypto.Signer, error) {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil, errNotKey
	}
	if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
		return key, nil
	}
	switch key, _ := x509.ParsePKCS8PrivateKey(block.Bytes); key := key.(type) {
	case *rsa.PrivateKey:
		return key, nil
	case ed25519.PrivateKey:
		return key, nil
	}
	return nil, errNotKey
}
