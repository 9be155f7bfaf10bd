// Package wap writes WAP pushes and MMS notifications as the content of binary SMS.
package wap

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/protocol/text"
)

// ports is the header element that addresses the phone's push port, 2948, from 9200.
const ports = "\x05\x04\x0b\x84\x23\xf0"

// IsPush reports whether content is for the phone's push port.
func IsPush(content *text.Content) bool {
	return content.Binary && strings.Contains(content.Header, ports[:4])
}

// push wraps a body in a connectionless WSP Push PDU (WAP-230). headers begin with the content type.
func push(headers string, body []byte) text.Content {
	const transaction, pushPDU = 0x01, 0x06
	pdu := append([]byte{transaction, pushPDU, byte(len(headers))}, headers...)
	return text.Content{Binary: true, Header: ports, Body: string(append(pdu, body...))}
}

// FieldError names the field of a push that cannot be written.
type FieldError struct {
	Field string
	Err   error
}

func checkURL(raw string) *FieldError {
	parsed, err := url.Parse(raw)
	switch {
	case err != nil || parsed.Scheme == "" || parsed.Host == "" && parsed.Opaque == "":
		err = errors.New("give a whole URL, such as https://example.com/offer")
	case strings.ContainsFunc(raw, func(r rune) bool { return r <= ' ' || r > '~' }):
		err = errors.New("percent-encode its spaces and the characters that are not ASCII")
	default:
		return nil
	}
	return &FieldError{"url", err}
}

// checkText keeps out the zero that would end a string early.
func checkText(field, value string) *FieldError {
	if !utf8.ValidString(value) || strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return &FieldError{field, errors.New("it must be text with no control characters")}
	}
	return nil
}

// choice returns the place of a name in a list, or that of the default for an empty name.
func choice(field, name, otherwise string, names ...string) (byte, *FieldError) {
	if name == "" {
		name = otherwise
	}
	i := slices.Index(names, name)
	if i < 0 {
		return 0, &FieldError{field, fmt.Errorf("it must be one of %s", strings.Join(names, ", "))}
	}
	return byte(i), nil
}
