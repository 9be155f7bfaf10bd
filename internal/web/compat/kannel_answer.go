package compat

import (
	"bytes"
	"context"
	"html"
	"mime"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
	markup "golang.org/x/net/html"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Answer is a webhook.Answerer that reads a response as Kannel's sms-service does.
func (e *Endpoints) Answer(ctx context.Context, cfg *model.Config, event *message.Event, settings *model.Answer, response webhook.Response) error {
	if status := response.Header.StatusCode(); status != fasthttp.StatusOK && status != fasthttp.StatusAccepted {
		return nil
	}
	c := call{Endpoints: e, config: cfg, now: time.Now(), tenant: cfg.Tenant(event.Tenant)}
	var req admission.Request
	var unusable *message.Refusal
	if r := c.readAnswer(&req, event, settings, response); r != nil {
		why := html.UnescapeString(strings.TrimSuffix(r.words, ", rejected"))
		unusable = message.Refuse(protocol.BadContent, "bad_answer", "", "the URL's response is not usable: %s", why)
	}
	if answer := e.admission.Answer(event, settings, req, unusable, c.now); answer != nil {
		return e.committer.Answer(ctx, event.Message, answer)
	}
	return nil
}

func (c *call) readAnswer(req *admission.Request, event *message.Event, settings *model.Answer, response webhook.Response) *reply {
	// A response is read as the same headers and body would be, had they been posted to sendsms.
	var posted fasthttp.Request
	for name, value := range response.Header.All() {
		if settings.KannelHeaders && bytes.HasPrefix(name, []byte("X-Kannel-")) {
			posted.Header.AddBytesKV(name, value)
		}
	}
	posted.Header.SetContentTypeBytes(response.Header.ContentType())
	posted.SetBodyRaw(response.Body)
	switch mediaType, parameters, _ := mime.ParseMediaType(string(response.Header.ContentType())); {
	case len(response.Body) == 0:
		posted.Header.SetContentType("text/plain")
	case mediaType == "text/html" || mediaType == "text/vnd.wap.wml":
		page, ok := decode(response.Body, parameters["charset"])
		if !ok {
			return badBody
		}
		posted.Header.SetContentType("text/plain; charset=UTF-8")
		posted.SetBodyString(visibleText(page))
	}
	var form kannelForm
	if r := form.readPost(&posted); r != nil {
		return r
	}
	if !settings.KannelHeaders { // An XML document has the same fields as the headers.
		form = kannelForm{kText: form[kText], kCharset: form[kCharset], kCoding: form[kCoding]}
	}
	if req.To = strings.Fields(string(form[kTo])); len(req.To) > 1 {
		return rejected("An answer has one receiver")
	}
	header, r := form.header()
	if r != nil {
		return r
	}
	form[kFrom] = either(form[kFrom], []byte(event.To))
	return c.translate(req, &form, header)
}

// visibleText is a page without its markup, and with one space for each run of white space.
func visibleText(page string) string {
	var visible strings.Builder
	hidden := false
	for tokens := markup.NewTokenizer(strings.NewReader(page)); ; {
		switch kind := tokens.Next(); kind {
		case markup.ErrorToken:
			return strings.Join(strings.Fields(visible.String()), " ")
		case markup.TextToken:
			if !hidden {
				visible.Write(tokens.Text())
			}
		default:
			name, _ := tokens.TagName()
			hidden = kind == markup.StartTagToken && (string(name) == "script" || string(name) == "style")
			if string(name) == "br" || string(name) == "p" {
				visible.WriteByte(' ')
			}
		}
	}
}
