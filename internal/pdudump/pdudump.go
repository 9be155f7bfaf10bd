// Package pdudump reads one PDU from hexadecimal, as it is pasted from a log or a capture.
package pdudump

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// maxInput is more than the largest PDU takes, however its bytes are written.
const maxInput = 4 << 20

// Describe returns the fields of the one PDU that pasted holds.
func Describe(dialect protocol.Dialect, pasted io.Reader) (wire.Fields, error) {
	input, err := io.ReadAll(io.LimitReader(pasted, maxInput+1))
	if err != nil {
		return nil, err
	}
	if len(input) > maxInput {
		return nil, fmt.Errorf("the input is over %d MiB, which no PDU is", maxInput>>20)
	}
	frame, err := parseHex(string(input))
	if err != nil {
		return nil, err
	}
	if err := checkLength(dialect, frame); err != nil {
		return nil, err
	}
	fields, err := dialect.Describe(frame)
	if err != nil {
		return nil, fmt.Errorf("this is not a well-formed %s PDU: %w", dialect.Name(), err)
	}
	return fields, nil
}

func checkLength(dialect protocol.Dialect, frame []byte) error {
	length, err := dialect.FrameLength(frame)
	switch {
	case err != nil:
		return fmt.Errorf("this does not begin as a %s PDU does: %w", dialect.Name(), err)
	case length == 0:
		return fmt.Errorf("the PDU is cut short: %d bytes do not hold its length", len(frame))
	case length > len(frame):
		return fmt.Errorf("the PDU is cut short: its header says %d bytes, and there are %d", length, len(frame))
	case length < len(frame):
		return fmt.Errorf("the PDU ends after %d bytes, and there are %d; give one PDU at a time", length, len(frame))
	}
	return nil
}

var byteMarks = strings.NewReplacer("0x", " 0x", "0X", " 0x", `\x`, " 0x")

func parseHex(pasted string) ([]byte, error) {
	var digits strings.Builder
	for word := range strings.FieldsFuncSeq(byteMarks.Replace(pasted), separates) {
		bare, marked := strings.CutPrefix(word, "0x")
		for _, r := range bare {
			if !unicode.Is(unicode.ASCII_Hex_Digit, r) {
				return nil, fmt.Errorf("%q is not a hexadecimal digit, after %d bytes", r, digits.Len()/2)
			}
		}
		if marked && len(bare) == 1 {
			digits.WriteByte('0')
		}
		digits.WriteString(bare)
	}
	switch n := digits.Len(); {
	case n == 0:
		return nil, errors.New("give the PDU in hexadecimal, as arguments or on standard input")
	case n%2 == 1:
		return nil, fmt.Errorf("there are %d hexadecimal digits, and each byte takes two", n)
	}
	return hex.DecodeString(digits.String())
}

func separates(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":,-[]{}\"'\uFEFF", r) }
