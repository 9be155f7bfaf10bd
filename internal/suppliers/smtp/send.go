package smtp

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	gosmtp "github.com/emersion/go-smtp"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

// stage is how far a transaction came.
type stage uint8

const (
	atSender stage = iota
	atRecipient
	atData
	// atEnd has the final dot, after which the server may have taken the mail.
	atEnd
)

func (c *client) Send(ctx context.Context, m *supplier.Message) supplier.Answer {
	content, err := c.compose(m)
	if err != nil {
		return supplier.Unmade(err)
	}
	// A waiting connection may have been closed by the server, which a new one shows to be no outage.
	if conn := c.take(); conn != nil {
		if answer := c.sendOn(ctx, conn, m, content); answer.Fate != supplier.NotSent {
			return answer
		}
	}
	conn, err := c.open(ctx)
	if err != nil {
		return supplier.Answer{Fate: supplier.NotSent, Err: err}
	}
	return c.sendOn(ctx, conn, m, content)
}

func (c *client) sendOn(ctx context.Context, conn *connection, m *supplier.Message, content []byte) supplier.Answer {
	stop := context.AfterFunc(ctx, func() { conn.socket.Close() })
	reached, err := c.transact(conn, m, content)
	refusal, refused := errors.AsType[*gosmtp.SMTPError](err)
	const closing = 421
	if usable := err == nil || refused && refusal.Code != closing && conn.Reset() == nil; stop() && usable {
		c.put(conn)
	} else {
		conn.socket.Close()
	}
	switch {
	case err == nil:
		return supplier.Accepted(m.Reference)
	case refused:
		return meaningOf(refusal, reached).Refusal(codeOf(refusal))
	case reached == atEnd:
		return supplier.Doubt(err).ReportedUnder(m.Reference)
	}
	return supplier.Answer{Fate: supplier.NotSent, Err: err}
}

func (c *client) transact(conn *connection, m *supplier.Message, content []byte) (stage, error) {
	sender, ofMail, ofRecipient := c.sender(m).Address, new(gosmtp.MailOptions), new(gosmtp.RcptOptions)
	// Not every server repeats the envelope's id, so the address to which it reports has the token too.
	if local, domain, reports := strings.Cut(c.options.Bounces.Address, "@"); reports {
		token := c.token(m.Reference)
		sender, ofMail.EnvelopeID, ofMail.Return = local+"+"+token+"@"+domain, token, gosmtp.DSNReturnHeaders
		ofRecipient.Notify = []gosmtp.DSNNotify{gosmtp.DSNNotifySuccess, gosmtp.DSNNotifyFailure}
	}
	if err := conn.Mail(sender, ofMail); err != nil {
		return atSender, err
	}
	if err := conn.Rcpt(m.To, ofRecipient); err != nil {
		return atRecipient, err
	}
	data, err := conn.Data()
	if err == nil {
		_, err = data.Write(content)
	}
	if err != nil {
		return atData, err
	}
	return atEnd, data.Close()
}

// codeOf leaves out the server's words, which may quote the address.
func codeOf(e *gosmtp.SMTPError) string {
	if status := e.EnhancedCode; status[0] > 0 {
		return fmt.Sprintf("%d %d.%d.%d", e.Code, status[0], status[1], status[2])
	}
	return strconv.Itoa(e.Code)
}

func meaningOf(e *gosmtp.SMTPError, reached stage) supplier.Meaning {
	const policy = 7
	_, status, _ := strings.Cut(codeOf(e), " ")
	switch {
	case e.Temporary():
		return supplier.TryAgain
	case e.Code == 530 || e.Code == 535:
		return supplier.BadAccount
	case reached == atSender:
		return supplier.BadSender
	case e.EnhancedCode[1] == policy:
		return supplier.Unrecognised
	case reached == atRecipient && isDead(status):
		return supplier.DeadAddress
	case reached == atRecipient:
		return supplier.Meaning{Result: protocol.Permanent}
	}
	return supplier.BadContent
}

// isDead has the statuses for a mailbox that does not exist, has moved, or is in a domain that takes no mail (RFC 3463, 7505).
func isDead(status string) bool { return status == "5.1.1" || status == "5.1.6" || status == "5.1.10" }
