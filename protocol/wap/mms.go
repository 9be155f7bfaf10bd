package wap

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol/text"
)

// MMSNotification tells a phone where to fetch a multimedia message (OMA MMS Encapsulation, M-Notification.ind).
type MMSNotification struct {
	URL string `json:"url"`
	// Size is in bytes, and ExpiresIn in seconds.
	Size          uint32 `json:"size"`
	ExpiresIn     uint32 `json:"expires_in,omitzero"`
	Subject       string `json:"subject,omitzero"`
	Class         string `json:"class,omitzero"`
	TransactionID string `json:"transaction_id,omitzero"`
}

const (
	// mmsHeaders are the content type application/vnd.wap.mms-message, and the application x-wap-application:mms.ua.
	mmsHeaders       = "\xbe\xaf\x84"
	defaultExpiresIn = 3 * 24 * 60 * 60
)

// The fields of a notification, and their values.
const (
	fieldLocation, fieldExpiry, fieldFrom, fieldClass = 0x83, 0x88, 0x89, 0x8A
	fieldType, fieldVersion, fieldSize                = 0x8C, 0x8D, 0x8E
	fieldSubject, fieldTransaction                    = 0x96, 0x98
	typeNotification, version10                       = 0x82, 0x90
	firstClass, addressPresent, relative              = 0x80, 0x80, 0x81
)

// Content returns the notification as a message's content. from may be empty.
func (n *MMSNotification) Content(from string) (text.Content, *FieldError) {
	class, badClass := choice("class", n.Class, "personal", "personal", "advertisement", "informational", "auto")
	if fault := cmp.Or(checkURL(n.URL), checkText("subject", n.Subject), checkText("transaction_id", n.TransactionID), badClass); fault != nil {
		return text.Content{}, fault
	}
	if n.Size == 0 {
		return text.Content{}, &FieldError{"size", errors.New("give the size of the message at the URL, in bytes")}
	}
	// A phone takes a second notification with the same id for a repeat.
	digest := sha256.Sum256([]byte(n.URL))
	body := appendText([]byte{fieldType, typeNotification, fieldTransaction}, cmp.Or(n.TransactionID, hex.EncodeToString(digest[:6])))
	body = append(body, fieldVersion, version10)
	if from != "" {
		if strings.Trim(from, "+0123456789") == "" {
			from += "/TYPE=PLMN"
		}
		body = appendSized(append(body, fieldFrom), appendEncoded([]byte{addressPresent}, from))
	}
	if n.Subject != "" {
		body = appendEncoded(append(body, fieldSubject), n.Subject)
	}
	body = appendLong(append(body, fieldClass, firstClass+class, fieldSize), n.Size)
	body = appendSized(append(body, fieldExpiry), appendLong([]byte{relative}, cmp.Or(n.ExpiresIn, defaultExpiresIn)))
	return push(mmsHeaders, appendText(append(body, fieldLocation), n.URL)), nil
}

// appendText writes WSP's Text-string, which quotes a first octet that could be taken for a number.
func appendText(dst []byte, s string) []byte {
	const quote = 0x7F
	if s[0] >= quote {
		dst = append(dst, quote)
	}
	return append(append(dst, s...), 0)
}

// appendEncoded names the character set of a string that is not printable ASCII.
func appendEncoded(dst []byte, s string) []byte {
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return appendSized(dst, appendText([]byte{utf8Charset | 0x80}, s))
	}
	return appendText(dst, s)
}

// appendSized writes a Value-length and its value.
func appendSized(dst, value []byte) []byte {
	const lengthQuote = 31
	if len(value) >= lengthQuote {
		dst = append(dst, lengthQuote)
	}
	for shift := 28; shift > 0; shift -= 7 {
		if high := len(value) >> shift; high > 0 {
			dst = append(dst, byte(high)|0x80)
		}
	}
	return append(append(dst, byte(len(value))&0x7F), value...)
}

// appendLong writes a Long-integer above zero.
func appendLong(dst []byte, n uint32) []byte {
	return appendSized(dst, bytes.TrimLeft(binary.BigEndian.AppendUint32(nil, n), "\x00"))
}
