package providers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"strings"

	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

func mailServer() kind {
	return kind{
		channel: func(p *Provider) string {
			if p.Callback == "" {
				return "from: codes@example.com"
			}
			return fmt.Sprintf("from: codes@example.com, bounces: {address: bounce@example.com, listen: %q}", p.Callback)
		},
		report: reportByMail,
	}
}

func (p *Provider) serveMail(listener net.Listener) io.Closer {
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) { return &mailSession{provider: p, conn: conn}, nil }))
	server.EnableDSN, server.AllowInsecureAuth, server.ErrorLog = true, true, log.New(io.Discard, "", 0)
	go func() { _ = server.Serve(listener) }() // It returns with Close.
	return closers{server, listener}
}

type closers []io.Closer

func (all closers) Close() (err error) {
	for _, one := range all {
		err = errors.Join(err, one.Close())
	}
	return err
}

type mailSession struct {
	provider   *Provider
	conn       *smtp.Conn
	sender, to string
}

func (s *mailSession) Reset()                   {}
func (s *mailSession) Logout() error            { return nil }
func (s *mailSession) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *mailSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, login, password string) error {
		if login != Login || password != Password {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *mailSession) Mail(from string, _ *smtp.MailOptions) error {
	s.sender = from
	return nil
}

// Rcpt refuses the mailbox named nobody. A script's fates come after the data.
func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	if s.to = to; strings.HasPrefix(to, "nobody@") {
		return &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: "User unknown"}
	}
	return nil
}

func (s *mailSession) Data(content io.Reader) error {
	raw, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	letter, err := mail.CreateReader(bytes.NewReader(raw))
	if err != nil {
		return err
	}
	m := &Message{From: letter.Header.Get("From"), To: s.to, Raw: string(raw), reference: s.sender}
	m.Subject, _ = letter.Header.Subject() // It is given as it stands if it cannot be decoded.
	if first, err := letter.NextPart(); err == nil {
		text, _ := io.ReadAll(first.Body)
		m.Text = strings.TrimSuffix(string(text), "\r\n")
	}
	switch answered := s.provider.take(m); {
	case !answered:
		return s.conn.Conn().Close()
	case m.Fate == Throttled:
		return &smtp.SMTPError{Code: 451, EnhancedCode: smtp.EnhancedCode{4, 7, 1}, Message: "Try again later"}
	case !m.Fate.taken():
		return &smtp.SMTPError{Code: 554, EnhancedCode: smtp.EnhancedCode{5, 6, 0}, Message: "Refused"}
	}
	return nil
}

func reportByMail(p *Provider, m *Message) error {
	conn, err := p.Network.DialContext(p.ctx, "tcp", m.callback)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(p.ctx, func() { conn.Close() })()
	return smtp.NewClient(conn).SendMail("", []string{m.reference}, strings.NewReader(fmt.Sprintf(
		"Content-Type: multipart/report; report-type=delivery-status; boundary=b\r\n\r\n--b\r\nContent-Type: message/delivery-status\r\n\r\n"+
			"Reporting-MTA: dns; example.com\r\n\r\nFinal-Recipient: rfc822; %s\r\nAction: %s\r\nStatus: %s\r\n\r\n--b--\r\n",
		m.To, m.outcome("delivered", "failed"), m.outcome("2.0.0", "5.1.1"))))
}
