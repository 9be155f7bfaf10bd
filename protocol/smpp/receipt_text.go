package smpp

import (
	"bytes"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
)

const (
	maxWord = 7
	// otherError stands for a code that three digits cannot hold.
	otherError = 999
)

// receiptText holds the values of "id:… submit date:… done date:… stat:… err:…".
type receiptText struct {
	id, submitted, done, stat, err []byte
}

// parse reads keys in any order and case. It stops at "text:", because a
// customer wrote what follows.
func (r *receiptText) parse(s []byte) {
	for {
		colon := bytes.IndexByte(s, ':')
		if colon < 0 {
			return
		}
		before := s[:colon]
		value, rest := cutValue(s[colon+1:])
		switch {
		case endsWithKey(before, "id"):
			r.id = value
		case endsWithKey(before, "stat"):
			r.stat = value
		case endsWithKey(before, "err"):
			r.err = value
		case endsWithKey(before, "submit date"):
			r.submitted = value
		case endsWithKey(before, "done date"):
			r.done = value
		case endsWithKey(before, "text"):
			return
		}
		s = rest
	}
}

// cutValue takes the word after a colon. After a space only a word that cannot
// begin the next key is a value.
func cutValue(s []byte) (value, rest []byte) {
	value, rest = cutWord(s)
	if len(value) > 0 || len(s) == 0 {
		return value, rest
	}
	value, rest = cutWord(s[1:])
	if bytes.IndexByte(value, ':') >= 0 || endsWithKey(value, "submit") || endsWithKey(value, "done") {
		return nil, s
	}
	return value, rest
}

func cutWord(s []byte) (word, rest []byte) {
	end := 0
	for end < len(s) && s[end] > ' ' {
		end++
	}
	return s[:end:end], s[end:]
}

// endsWithKey reports whether the last words of s are key, in any case and with
// an underscore for a space.
func endsWithKey(s []byte, key string) bool {
	start := len(s) - len(key)
	if start < 0 || start > 0 && s[start-1] > ' ' {
		return false
	}
	for i, b := range s[start:] {
		if b|0x20 != key[i] && (b != '_' || key[i] != ' ') {
			return false
		}
	}
	return true
}

// isToken reports whether s can stand as one value in a receipt's text.
func isToken(s []byte, limit int) bool {
	for _, b := range s {
		if b <= ' ' || b > '~' {
			return false
		}
	}
	return len(s) > 0 && len(s) <= limit
}

func appendReceiptText(dst, id []byte, r *protocol.Report, now time.Time) []byte {
	dst = append(append(dst, "id:"...), id...)
	if r.State == protocol.Delivered {
		dst = append(dst, " sub:001 dlvrd:001"...)
	} else {
		dst = append(dst, " sub:001 dlvrd:000"...)
	}
	dst = appendDate(append(dst, " submit date:"...), orNow(r.Submitted, now))
	dst = appendDate(append(dst, " done date:"...), orNow(r.Done, now))
	dst = appendToken(append(dst, " stat:"...), r.Word, maxWord, r.State.String())
	dst = AppendErr(append(dst, " err:"...), r.Error)
	return append(dst, " text:"...)
}

// AppendErr writes an error code as the three digits of a receipt's err.
func AppendErr(dst, code []byte) []byte {
	n, numeric := digits.Parse(code)
	if len(code) > 0 && !numeric {
		n = otherError
	}
	return digits.Append(dst, min(n, otherError), 3)
}

func appendToken(dst, token []byte, limit int, otherwise string) []byte {
	if isToken(token, limit) {
		return append(dst, token...)
	}
	return append(dst, otherwise...)
}

func orNow(t, now time.Time) time.Time {
	if t.IsZero() {
		return now
	}
	return t
}
