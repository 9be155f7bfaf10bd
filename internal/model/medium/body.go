package medium

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
)

// Body is what a message says in one medium. Each medium uses the fields that it has a place for.
type Body struct {
	// Subject is an email's, or the title of a push or an inbox message.
	Subject string
	Text    string
	HTML    string
	// URL is what a tap opens.
	URL string
	// Language is that in which a voice call speaks, as a BCP 47 tag.
	Language string
	// Data goes to an app with a push or an inbox message.
	Data []Value
}

// Value is a template's variable, or an item of data.
type Value struct{ Name, Text string }

// ByName returns values as they stand in a JSON object.
func ByName(values []Value) map[string]string {
	named := make(map[string]string, len(values))
	for _, v := range values {
		named[v.Name] = v.Text
	}
	return named
}

// Sorted is the reverse of ByName.
func Sorted(named map[string]string) (values []Value) {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		values = append(values, Value{name, named[name]})
	}
	return values
}

// Size is the bytes in all its fields.
func (b *Body) Size() int {
	size := len(b.Subject) + len(b.Text) + len(b.HTML) + len(b.URL) + len(b.Language)
	for _, v := range b.Data {
		size += len(v.Name) + len(v.Text)
	}
	return size
}

// fields are those of a Body, other than Text, that a medium has a place for.
type fields struct{ subject, html, url, language, data bool }

var uses = [Count]fields{
	Email:  {subject: true, html: true},
	Voice:  {language: true},
	WeChat: {url: true},
	Push:   {subject: true, url: true, data: true},
	Inbox:  {subject: true, html: true, url: true, data: true},
}

// longest is the most bytes in a Body. A push must fit 4 KB once it is wrapped, and a call 4,000 characters of TwiML.
var longest = [Count]int{Email: 512 << 10, Voice: 600, WeChat: 16 << 10, Push: 3000, Inbox: 64 << 10, Rich: 16 << 10}

const longestSubject = 255

// Used returns the part of a body that the medium has a place for.
func (m Medium) Used(b *Body) Body {
	used, has := Body{Text: b.Text}, uses[m]
	if has.subject {
		used.Subject = b.Subject
	}
	if has.html {
		used.HTML = b.HTML
	}
	if has.url {
		used.URL = b.URL
	}
	if has.language {
		used.Language = b.Language
	}
	if has.data {
		used.Data = b.Data
	}
	return used
}

// Unused names a field that Used would drop, as the API calls it, or is empty.
func (m Medium) Unused(b *Body) string {
	switch used := m.Used(b); {
	case used.Subject != b.Subject:
		return "subject"
	case used.HTML != b.HTML:
		return "html"
	case used.URL != b.URL:
		return "url"
	case used.Language != b.Language:
		return "language"
	case len(used.Data) != len(b.Data):
		return "payload"
	}
	return ""
}

// Check names the field for which a body cannot be sent in a medium other than SMS.
func (m Medium) Check(b *Body) (field string, _ error) {
	if utf8.RuneCountInString(b.Subject) > longestSubject || strings.ContainsFunc(b.Subject, unicode.IsControl) {
		return "subject", fmt.Errorf("it must be one line of at most %d characters", longestSubject)
	}
	if link, err := url.Parse(b.URL); b.URL != "" && (err != nil || link.Scheme == "" || slices.Contains(scripts, link.Scheme)) {
		return "url", errors.New("it must be a whole link, such as https://example.com/orders")
	}
	if _, err := language.Parse(b.Language); b.Language != "" && err != nil {
		return "language", errors.New("it must be a language tag, such as en-GB")
	}
	if size := b.Size(); size > longest[m] {
		return "text", fmt.Errorf("a message by %s may have %d bytes, and this has %d", m, longest[m], size)
	}
	return "", nil
}

// scripts are the schemes of URLs that would run in the app that shows them.
var scripts = []string{"javascript", "data", "vbscript"}
