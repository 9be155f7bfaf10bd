package wap

import (
	"cmp"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Link is a Service Indication (WAP-167), which offers a URL, or a Service Loading
// (WAP-168), which has the phone open it. Its Action says which.
type Link struct {
	URL    string `json:"url"`
	Title  string `json:"title,omitzero"`
	Action string `json:"action,omitzero"`
	// ID lets a later indication replace or delete this one.
	ID        string    `json:"id,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// WBXML's own tokens (WAP-192).
const (
	wbxmlVersion, utf8Charset     = 0x02, 0x6A
	end, inlineString, opaque     = 0x01, 0x03, 0xC3
	withContent, withAttributes   = 0x40, 0x80
	rootTag, firstActionAttribute = 0x05, 0x05
)

// The tokens of the two document types.
const (
	indicationType, loadingType         = "\xae", "\xb0"
	indicationDocument, loadingDocument = 0x05, 0x06
	indicationTag                       = 0x06
	indicationHref, loadingHref         = 0x0B, 0x08
	indicationExpires, indicationID     = 0x10, 0x11
	indicationActions                   = 5
)

// Content returns the link as a message's content.
func (l *Link) Content() (text.Content, *FieldError) {
	action, badAction := choice("action", l.Action, "signal-medium",
		"signal-none", "signal-low", "signal-medium", "signal-high", "delete", "execute-low", "execute-high", "cache")
	if fault := cmp.Or(checkURL(l.URL), checkText("title", l.Title), checkText("id", l.ID), badAction); fault != nil {
		return text.Content{}, fault
	}
	if action < indicationActions {
		return push(indicationType, l.indication(action)), nil
	}
	if l.Title != "" || l.ID != "" || !l.ExpiresAt.IsZero() {
		return text.Content{}, &FieldError{"action", errors.New("an action that loads the URL takes no title, id or expires_at")}
	}
	body := []byte{wbxmlVersion, loadingDocument, utf8Charset, 0, rootTag | withAttributes, firstActionAttribute + action - indicationActions}
	return push(loadingType, append(appendHref(body, loadingHref, l.URL), end)), nil
}

func (l *Link) indication(action byte) []byte {
	body := []byte{wbxmlVersion, indicationDocument, utf8Charset, 0, rootTag | withContent, indicationTag | withContent | withAttributes}
	body = appendHref(append(body, firstActionAttribute+action), indicationHref, l.URL)
	if l.ID != "" {
		body = appendInline(append(body, indicationID), l.ID)
	}
	if !l.ExpiresAt.IsZero() {
		// A date is its digits, two to an octet, without the zero octets at its end.
		digits, _ := hex.DecodeString(l.ExpiresAt.UTC().Format("20060102150405"))
		date := strings.TrimRight(string(digits), "\x00")
		body = append(append(body, indicationExpires, opaque, byte(len(date))), date...)
	}
	return append(appendInline(append(body, end), l.Title), end, end)
}

// appendHref saves octets with the tokens for a scheme, which follow href's own in both document types.
func appendHref(dst []byte, href byte, url string) []byte {
	if rest, ok := strings.CutPrefix(url, "http://"); ok {
		href, url = href+1, rest
	} else if rest, ok := strings.CutPrefix(url, "https://"); ok {
		href, url = href+3, rest
	}
	return appendInline(append(dst, href), url)
}

func appendInline(dst []byte, s string) []byte {
	return append(append(append(dst, inlineString), s...), 0)
}
