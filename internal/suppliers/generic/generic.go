package generic

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

// ours stands for the id that a request carried.
const ours = "ours"

// description is the options, compiled.
type description struct {
	*options
	secrets    map[string]string
	send, poll *request
	code, id   place
	patterns   map[protocol.Result]place
	receipts   receiptReader
	replies    replyReader
	given      place
	wanted     pattern
}

type client struct {
	*supplier.Web
	account *supplier.Account
	*description
}

// compile names in its error the key that is at fault.
func (o *options) compile() (*description, error) {
	d := &description{options: o, secrets: map[string]string{}}
	for name, value := range o.Secrets {
		d.secrets[name] = string(value)
	}
	var fault error
	note := func(key string, err error) {
		if err != nil && fault == nil {
			fault = fmt.Errorf("%s: %w", key, err)
		}
	}
	under := func(key string) func(string) place {
		return func(written string) place {
			p, err := newPlace(written)
			note(key, err)
			return p
		}
	}
	var err error
	d.send, err = o.Request.tried(d)
	note("request", err)
	if d.code = under("answer")(o.Answer.Code); o.Answer.ID != ours {
		d.id = under("answer")(o.Answer.ID)
	}
	if (o.Answer.Code == "") != (len(o.Answer.Success) == 0) {
		note("answer", errors.New(`code and success go together; write it like {code: "json:code", success: ["0"]}`))
	}
	d.patterns = map[protocol.Result]place{}
	for result, pattern := range o.Answer.Patterns {
		d.patterns[result] = under("answer")("regex:" + pattern)
	}
	if len(d.patterns) > 0 && (d.code != nil || d.patterns[protocol.Success] == nil) {
		note("answer", errors.New("patterns take the place of code, and need one for success; write it like {patterns: {success: ^OK}}"))
	}
	if o.Receipts.ID != "" && o.Answer.ID == "" {
		note("answer", errors.New("receipts need an id to be matched by; give its place, or id: ours"))
	}
	d.receipts, err = o.Receipts.compile(under("receipts"))
	note("receipts", err)
	d.replies, err = o.Replies.compile(under("replies"))
	note("replies", err)
	d.given = under("verify")(o.Verify.Given)
	if d.wanted, err = newPattern("wanted", o.Verify.Wanted, verbatim); (o.Verify.Given == "") != (o.Verify.Wanted == "") {
		err = errors.New("given and wanted go together; give the signature's place, and the template that makes it")
	}
	if note("verify", err); o.Poll.Every > 0 {
		d.poll, err = o.Poll.Request.tried(d)
		note("poll", err)
	}
	return d, fault
}

// tried compiles a request and makes one, since a template names a value that does not exist only when it runs.
func (o *requestOptions) tried(d *description) (*request, error) {
	r, err := o.compile()
	if err != nil {
		return nil, err
	}
	sample := &supplier.Message{To: "+8613800138000", Template: "1", Receipt: true, ValidUntil: time.Now(), Variables: make([]medium.Value, 32)}
	_, err = r.make(context.Background(), "https://example.com", d.values(&supplier.Account{CallbackURL: "https://example.com"}, sample))
	return r, err
}

func (d *description) values(a *supplier.Account, m *supplier.Message) *values {
	return &values{m: m, account: a, Time: time.Now(), Secrets: d.secrets}
}

func (c *client) Request(ctx context.Context, m *supplier.Message) (*http.Request, error) {
	return c.send.make(ctx, c.account.Address, c.values(c.account, m))
}

func (c *client) Send(ctx context.Context, m *supplier.Message) supplier.Answer {
	request, err := c.Request(ctx, m)
	answer := c.Exchange(request, err, c.read)
	if c.Answer.ID == ours && (answer.Fate == supplier.InDoubt || answer.Fate == supplier.Answered && answer.Result == protocol.Success) {
		answer.IDs = []string{m.Reference}
	}
	return answer
}

func (c *client) document(body []byte, header func(string) string) *document {
	if c.send.charset != nil && !utf8.Valid(body) && !bytes.HasPrefix(body, []byte("<?xml")) {
		body, _ = c.send.charset.NewDecoder().Bytes(body) // A decoder replaces what it cannot read.
	}
	return &document{body: string(bytes.TrimPrefix(body, []byte("\uFEFF"))), header: header}
}

// read takes an answer that may have a code and an id for each part.
func (c *client) read(response *supplier.WebAnswer) supplier.Answer {
	d := c.document(response.Body, response.Header.Get)
	if len(c.patterns) > 0 {
		return c.match(d, response)
	}
	codes := trimmed(c.code.all(d))
	refusals := slices.DeleteFunc(slices.Clone(codes), func(code string) bool { return slices.Contains(c.Answer.Success, code) })
	switch {
	case len(refusals) == 0 && (len(codes) > 0 || c.code == nil) && response.Status/100 == 2:
		return supplier.Accepted(trimmed(c.id.all(d))...)
	case len(refusals) > 0 && len(refusals) < len(codes):
		return supplier.Doubt(errors.New("some parts were taken, and others refused"))
	}
	for _, code := range append(refusals, "HTTP "+strconv.Itoa(response.Status)) {
		if result, known := c.Results[code]; known {
			return supplier.Refused(result, code, "")
		}
	}
	return supplier.Meanings{}.Refusal(cmp.Or(refusals...), response)
}

func (c *client) match(d *document, response *supplier.WebAnswer) supplier.Answer {
	for _, result := range slices.Sorted(maps.Keys(c.patterns)) {
		switch found := c.patterns[result].all(d); {
		case len(found) > 0 && result == protocol.Success:
			return supplier.Accepted(trimmed(c.id.all(d))...)
		case len(found) > 0:
			return supplier.Refused(result, found[0], "")
		}
	}
	return response.ByStatus()
}

func trimmed(values []string) (words []string) {
	for _, value := range values {
		if word := strings.TrimSpace(value); word != "" {
			words = append(words, word)
		}
	}
	return words
}

func (c *client) PollEvery() time.Duration { return c.options.Poll.Every }

func (c *client) Poll(ctx context.Context) (news supplier.News, _ error) {
	request, err := c.poll.make(ctx, c.account.Address, c.values(c.account, new(supplier.Message)))
	if err != nil {
		return news, err
	}
	response, err := c.Fetch(request)
	if err != nil {
		return news, err
	}
	if response.Status/100 != 2 {
		return news, fmt.Errorf("HTTP %d", response.Status)
	}
	news.Receipts, _ = c.receipts.read(c.document(response.Body, response.Header.Get)) // An answer with none is no fault.
	return news, nil
}
