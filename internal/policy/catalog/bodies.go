package catalog

import (
	"cmp"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// MaxBodies is the most bytes in all of a template's bodies.
const MaxBodies = 64 << 10

// Body is what a template says in one medium. Any field but Language may hold variables.
type Body struct {
	Subject  string `json:"subject,omitempty"`
	Text     string `json:"text,omitempty"`
	HTML     string `json:"html,omitempty"`
	URL      string `json:"url,omitempty"`
	Language string `json:"language,omitempty"`
}

func (b *Body) variables() []string {
	_, names := SplitVariables(b.Subject + "\n" + b.Text + "\n" + b.HTML + "\n" + b.URL)
	return names
}

func (t *Template) checkBodies() error {
	size := 0
	for in, b := range t.Bodies {
		body := medium.Body{Subject: b.Subject, Text: b.Text, HTML: b.HTML, URL: b.URL, Language: b.Language}
		if in == medium.SMS {
			return fmt.Errorf("%w: the template's own text is its body for sms", ErrInvalid)
		}
		if field := in.Unused(&body); field != "" {
			return fmt.Errorf("%w: %s has no use for the %s of its body", ErrInvalid, in, field)
		}
		size += body.Size()
	}
	if size > MaxBodies {
		return fmt.Errorf("%w: a template's bodies may have %d bytes in all", ErrInvalid, MaxBodies)
	}
	return nil
}

type bodyPattern struct {
	subject, text, html, url *Pattern
	language                 string
}

func compileBody(t *Template, b *Body) *bodyPattern {
	return &bodyPattern{compileText(t, b.Subject), compileText(t, b.Text), compileText(t, b.HTML), compileText(t, b.URL), b.Language}
}

// RenderBody fills in the body for a medium. It is empty if the template has none.
func (p *Pattern) RenderBody(in medium.Medium, values map[string]string) (body medium.Body, _ error) {
	b := p.bodies[in]
	if b == nil {
		return body, nil
	}
	var errs [4]error
	body.Subject, errs[0] = b.subject.Render(values)
	body.Text, errs[1] = b.text.Render(values)
	body.HTML, errs[2] = b.html.render(values, escapeHTML)
	body.URL, errs[3] = b.url.render(values, escapeURL)
	body.Language = b.language
	return body, cmp.Or(errs[:]...)
}

// unquoted escapes what would end an attribute that has no quotes.
var unquoted = strings.NewReplacer(" ", "&#32;", "\t", "&#9;", "\n", "&#10;", "\r", "&#13;", "\f", "&#12;", "`", "&#96;")

// linkSoFar matches the end of HTML that stands within a link, after its beginning.
var linkSoFar = regexp.MustCompile(`(?i)=\s*["']?https?://[^"'\s>]*$`)

// escapeHTML is not html/template, which would remove the comments that mail programs read as conditions.
func escapeHTML(before, value string) string {
	tag := before[max(strings.LastIndexByte(before, '<'), 0):]
	if !strings.HasPrefix(tag, "<") || strings.Contains(tag, ">") && !endsInQuotes(tag) {
		return html.EscapeString(value)
	}
	if linkSoFar.MatchString(tag) {
		value = escapeURL(tag, value)
	}
	return unquoted.Replace(html.EscapeString(value))
}

func endsInQuotes(tag string) bool { return strings.Count(tag, `"`)%2 == 1 }

// escapeURL lets a variable be the whole URL, or else only one piece of it.
func escapeURL(before, value string) string {
	if before == "" {
		return value
	}
	return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
}
