// Package mention finds one person's address in free text, such as a reference, a URL or a supplier's error.
package mention

import (
	"regexp"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// Mark stands where an address has been struck out.
const Mark = "erased"

// shortest is the length below which an address could as well be an amount or a word. It then counts only as a whole text.
const shortest = 7

// Finder knows the ways in which one address is written.
type Finder struct {
	// whole is the address without its medium's name, and core what each mention of it has, in small letters.
	whole, core      string
	isPhone, isEmail bool
	// pattern is nil for a short address, or a service code such as *100#. Its first group is the mention.
	pattern *regexp.Regexp
}

// Of takes an address as lists hold it.
func Of(listed string) *Finder {
	in, address := medium.OfListed(listed)
	f := &Finder{whole: address, core: strings.ToLower(address), isPhone: in.UsesPhone(), isEmail: in == medium.Email}
	var code string
	if f.isPhone && strings.HasPrefix(address, "+") {
		code = phone.PlanOf(phone.Country(address)).Code()
		f.core = strings.TrimPrefix(address[1:], code)
	}
	switch {
	case len(f.core) < shortest && !f.isEmail, f.isPhone && !phone.IsDigits(f.core):
	case f.isPhone:
		const gap = `[ ().-]{0,2}`
		digits := strings.Join(strings.Split(f.core, ""), gap)
		f.pattern = regexp.MustCompile(`(?:^|%[[:xdigit:]]{2}|[^\d+])((?:(?:\+|00)?` + code + gap + `)?(?:[08]` + gap + `)?` + digits + `)(?:\D|$)`)
	default:
		quoted := strings.ReplaceAll(regexp.QuoteMeta(address), "@", "(?:@|%40)")
		if f.isEmail {
			quoted, f.core = "(?i:"+quoted+")", f.core[:strings.LastIndexByte(f.core, '@')]
		}
		f.pattern = regexp.MustCompile(`(?:^|[^\w.+])(` + quoted + `)(?:$|\.$|\.\W|[^\w.])`)
	}
	return f
}

// MayBeIn is false if no part of a text mentions the address. It spares most texts the pattern, which is slow.
func (f *Finder) MayBeIn(text string) bool {
	if !f.isPhone {
		return strings.Contains(strings.ToLower(text), f.core)
	}
	var room [256]byte
	digits := room[:0]
	for i := range len(text) {
		if text[i]-'0' <= 9 {
			digits = append(digits, text[i])
		}
	}
	return strings.Contains(string(digits), f.core)
}

// In reports whether a text mentions the address.
func (f *Finder) In(text string) bool {
	return text == f.whole || f.pattern != nil && f.MayBeIn(text) && f.pattern.MatchString(text)
}

// Is reports whether a field that holds some address holds this one.
func (f *Finder) Is(field string) bool {
	return field == f.whole || (f.isPhone || f.isEmail) && f.In(field)
}

// Distinct reports whether a mention can be trusted wherever it stands. Eight digits may be a date, and an app's id for its user any word.
func (f *Finder) Distinct() bool {
	return f.pattern != nil && (f.isEmail || f.isPhone && len(f.core) > 8)
}

// Strike returns a text with Mark in place of each mention.
func (f *Finder) Strike(text string) string {
	if text == f.whole {
		return Mark
	}
	var struck strings.Builder
	for f.pattern != nil && f.MayBeIn(text) {
		at := f.pattern.FindStringSubmatchIndex(text)
		if at == nil {
			break
		}
		struck.WriteString(text[:at[2]] + Mark)
		text = text[at[3]:]
	}
	return struck.String() + text
}
