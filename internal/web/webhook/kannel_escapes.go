package webhook

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const (
	escapeCodes = "aAbBcCdDefFiIkmMnoOpPqQrRsStTuvV"
	// maxExpanded holds the longest reply, percent-encoded.
	maxExpanded = 128 << 10
)

// expand replaces the escapes in a URL. Those before its path stay, and values are
// percent-encoded, so that no value can choose the host or add a parameter. value
// is given a code's letter, or "#group#key#".
func expand(pattern string, value func(code string) string) (string, error) {
	_, address, _ := strings.Cut(pattern, "://")
	end := strings.IndexAny(address, "/?#")
	if end < 0 {
		return pattern, nil
	}
	rest := address[end:]
	out := append(make([]byte, 0, 2*len(pattern)), pattern[:len(pattern)-len(rest)]...)
	for rest != "" {
		used := 1
		switch code := codeAt(rest); {
		case code == "%":
			out, used = append(out, '%'), 2
		case code != "":
			out, used = append(out, url.QueryEscape(value(code))...), 1+len(code)
		case rest[0] <= ' ' || rest[0] > '~':
			out = fmt.Appendf(out, "%%%02X", rest[0])
		default:
			out = append(out, rest[0])
		}
		if rest = rest[used:]; len(out) > maxExpanded {
			return "", fmt.Errorf("the URL expands to more than %d bytes", maxExpanded)
		}
	}
	return string(out), nil
}

// codeAt returns the code of the escape that s begins with, if any.
func codeAt(s string) string {
	switch {
	case len(s) < 2 || s[0] != '%':
	case s[1] == '%' || strings.IndexByte(escapeCodes, s[1]) >= 0:
		return s[1:2]
	case s[1] == '#':
		if names := strings.SplitN(s[2:], "#", 3); len(names) == 3 {
			return s[1 : len(s)-len(names[2])]
		}
	}
	return ""
}

// Kannel's codings, as %c numbers them.
const (
	noCoding = iota - 1
	sevenBit
	eightBit
	ucs2
)

// escapes gives the values for one event.
type escapes struct {
	*message.Event
	names                protocol.TLVNames
	pattern, login, link string
	phone, ours          string
	body                 string
	coding               int
	words                []string
	// next is the first word that %s and %S have not used.
	next int
}

func newEscapes(pattern string, event *message.Event, tenant *model.Tenant, cfg *model.Config) *escapes {
	e := &escapes{Event: event, names: cfg.TLVs, pattern: pattern, login: tenant.Login, link: linkName(event, tenant, cfg), next: 1}
	if event.Kind != message.Reply {
		e.phone, e.ours, e.body, e.coding = event.To, event.From, kannelText(event), noCoding
	} else if e.phone, e.ours, e.body = event.From, event.To, event.Content.Body; event.Content.Binary {
		e.coding = eightBit
	} else if event.Content.Wide {
		e.coding = ucs2
	}
	e.words = strings.Fields(e.body)
	return e
}

func (e *escapes) value(code string) string {
	switch code {
	case "p":
		return e.phone
	case "P":
		return e.ours
	case "q":
		return withPlus(e.phone)
	case "Q":
		return withPlus(e.ours)
	case "i":
		return e.link
	case "n":
		return cmp.Or(e.Keyword, e.login)
	case "D":
		return e.metaData()
	case "t":
		return e.Created.Time().Format(time.DateTime)
	case "T":
		return strconv.FormatInt(e.Created.Time().Unix(), 10)
	case "A", "b", "e", "a", "k", "s", "S", "r":
		return e.ofText(code)
	case "c", "C", "m", "M", "O", "u":
		return e.ofCoding(code)
	}
	if code[0] == '#' {
		return e.metaValue(code)
	}
	if e.Kind == message.Reply {
		return e.ofReply(code)
	}
	return e.ofReceipt(code)
}

func withPlus(number string) string {
	if rest, ok := strings.CutPrefix(number, "00"); ok {
		return "+" + rest
	}
	return number
}

func (e *escapes) ofText(code string) string {
	switch code {
	case "e":
		return upperHex(e.coded(e.body))
	case "a":
		return e.span(0, len(e.words))
	case "k":
		return e.span(0, 1)
	case "r":
		return e.span(e.next, len(e.words))
	case "s", "S":
		if e.next++; code == "S" && e.next <= len(e.words) {
			return e.coded(strings.ReplaceAll(e.words[e.next-1], "*", "~"))
		}
		return e.span(e.next-1, e.next)
	}
	return e.coded(e.body)
}

func upperHex(octets string) string { return strings.ToUpper(hex.EncodeToString([]byte(octets))) }

// span joins some of the words.
func (e *escapes) span(from, to int) string {
	return e.coded(strings.Join(e.words[min(from, len(e.words)):min(to, len(e.words))], " "))
}

// coded returns text in the character set that %C names.
func (e *escapes) coded(s string) string {
	if e.coding == ucs2 {
		s, _ = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(s) // UTF-16 holds any text.
	}
	return s
}

func (e *escapes) ofCoding(code string) string {
	content, coding := &e.Content, max(e.coding, sevenBit)
	dcs, _ := text.CodingByte([...]text.Coding{text.GSM, text.Binary, text.UCS2}[coding], content.Marks)
	switch code {
	case "c":
		return strconv.Itoa(e.coding)
	case "C":
		return [...]string{"UTF-8", "8-BIT", "UTF-16BE"}[coding]
	case "m":
		return strconv.Itoa(int(content.Marks.Class) - int(text.Flash))
	case "M":
		return strconv.Itoa(waitingIndicator(dcs))
	case "O":
		return fmt.Sprintf("%02d", dcs)
	}
	return string((&text.Segment{Header: []byte(content.Header)}).AppendUDH(nil))
}

// waitingIndicator returns the mwi of a coding byte, or -1.
func waitingIndicator(dcs uint8) int {
	const active, kind = 0x08, 0x03
	switch {
	case dcs < 0xC0 || dcs >= 0xF0:
		return -1
	case dcs&active == 0:
		return 4 + int(dcs&kind)
	}
	return int(dcs & kind)
}

func (e *escapes) ofReply(code string) string {
	switch code {
	case "d":
		return "-1"
	case "I":
		return UUID(e.Message)
	case "B":
		return e.Extras.Get(protocol.ReplyService)
	}
	return ""
}

func (e *escapes) ofReceipt(code string) string {
	switch code {
	case "d":
		return strconv.Itoa(int(kannelType(e.Event)))
	case "I":
		return UUID(e.ID)
	case "F":
		return e.CarrierID
	case "R":
		return e.pattern
	}
	return ""
}
