package smtp

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net"
	"net/textproto"
	"strings"
	"time"

	"github.com/emersion/go-message"
	gosmtp "github.com/emersion/go-smtp"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
	"golang.org/x/net/netutil"
)

// token signs a reference, since anyone may send a report and ids can be guessed. It is in lower case, as some servers make it so.
func (c *client) token(reference string) string {
	return fmt.Sprintf("%s.%x", reference, supplier.HMAC(sha256.New, string(c.account.Key), reference)[:8])
}

// reference is empty for what is not one of our tokens.
func (c *client) reference(token string) string {
	token = strings.ToLower(strings.TrimSpace(token))
	if reference, _, _ := strings.Cut(token, "."); supplier.Same(token, c.token(reference)) {
		return reference
	}
	return ""
}

const (
	mostReporters = 32
	// A server that ignores RET=HDRS returns the whole mail.
	longestReport = 4 << 20
)

func (c *client) Serve(listener net.Listener, store func(supplier.News) error) {
	server := gosmtp.NewServer(gosmtp.BackendFunc(func(*gosmtp.Conn) (gosmtp.Session, error) { return &reporter{client: c, store: store}, nil }))
	server.Domain, server.MaxRecipients, server.MaxMessageBytes = domainOf(c.options.Bounces.Address), 1, longestReport
	server.ReadTimeout, server.WriteTimeout, server.ErrorLog = 20*time.Second, 20*time.Second, log.New(io.Discard, "", 0)
	_ = server.Serve(netutil.LimitListener(listener, mostReporters)) // It ends when the port is closed.
	server.Close()
}

// reporter is one connection of a mail server that brings reports.
type reporter struct {
	*client
	store func(supplier.News) error
	// about is the reference in the recipient's address, if it has one.
	about string
}

func (r *reporter) Reset()                                 { r.about = "" }
func (r *reporter) Logout() error                          { return nil }
func (r *reporter) Mail(string, *gosmtp.MailOptions) error { return nil }

func (r *reporter) Rcpt(to string, _ *gosmtp.RcptOptions) error {
	local, _, _ := strings.Cut(to, "@")
	if r.about = r.reference(local[strings.LastIndexByte(local, '+')+1:]); r.about == "" && !strings.EqualFold(to, r.options.Bounces.Address) {
		return &gosmtp.SMTPError{Code: 550, EnhancedCode: gosmtp.EnhancedCode{5, 1, 1}, Message: "No such mailbox"}
	}
	return nil
}

// Data takes and drops what is no report, such as an automatic answer.
func (r *reporter) Data(content io.Reader) error {
	var news supplier.News
	if whole, _ := message.Read(content); whole != nil {
		// A report that is cut short after its status is as good as any.
		_ = whole.Walk(func(path []int, part *message.Entity, _ error) error {
			if kind, _, _ := part.Header.ContentType(); len(path) == 1 && strings.HasSuffix(kind, "delivery-status") && news.Empty() {
				news = r.read(part.Body)
			}
			return nil
		})
	}
	if r.store(news) != nil {
		return &gosmtp.SMTPError{Code: 451, EnhancedCode: gosmtp.EnhancedCode{4, 3, 0}, Message: "Try again later"}
	}
	return nil
}

// finalActions are RFC 3464's. The others, relayed among them, say only that the mail is on its way.
var finalActions = map[string]protocol.State{"delivered": protocol.Delivered, "failed": protocol.Undeliverable}

// read takes the fields about the mail, and then those about its one recipient.
func (r *reporter) read(status io.Reader) (news supplier.News) {
	fields := textproto.NewReader(bufio.NewReader(io.LimitReader(status, 64<<10)))
	ofMail, _ := fields.ReadMIMEHeader()
	ofRecipient, _ := fields.ReadMIMEHeader() // It gives what it read before the end.
	firstWord := func(name string) string {
		word, _, _ := strings.Cut(strings.ToLower(ofRecipient.Get(name)), " ")
		return word
	}
	receipt := supplier.Receipt{
		ID: cmp.Or(r.about, r.reference(ofMail.Get("Original-Envelope-Id"))), State: finalActions[firstWord("Action")], Word: firstWord("Action"), Error: firstWord("Status"),
	}
	if receipt.State == protocol.Undeliverable && isDead(receipt.Error) {
		receipt.Reason = reason.NoSuchAddress
	}
	if receipt.ID != "" && receipt.Word != "" {
		news.Receipts = []supplier.Receipt{receipt}
	}
	return news
}
