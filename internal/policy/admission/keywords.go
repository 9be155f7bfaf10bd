package admission

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// service is a configured keyword, compiled.
type service struct {
	*model.Keyword
	tenant *tenant
	// words are Words, as plainWords gives them.
	words []string
}

// addKeywords comes after the tenants are added.
func (p *policy) addKeywords() {
	p.owners.keywordNumbers = map[*tenant][]string{}
	for i := range p.Keywords {
		k := &p.Keywords[i]
		s := &service{Keyword: k, tenant: p.tenants.Get(p.TenantNamed(k.Tenant).ID)}
		for _, word := range k.Words {
			s.words = append(s.words, plainWords(word))
		}
		for _, number := range k.Numbers {
			p.owners.share(number, nil)
		}
		p.owners.keywordNumbers[s.tenant] = append(p.owners.keywordNumbers[s.tenant], k.Numbers...)
		p.services = append(p.services, s)
	}
}

// plainWords is a text's words with one space between them, and without case, width, accents or
// punctuation. A text with no word in it, such as ?, is kept.
func plainWords(text string) string {
	unaccented := strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}, string(fold(nil, norm.NFKD.String(text))))
	words := strings.FieldsFunc(norm.NFC.String(unaccented), func(r rune) bool { return kindOf(r) == separator })
	if len(words) == 0 {
		words = strings.Fields(unaccented)
	}
	return strings.Join(words, " ")
}

// apart reports whether a word ends between two pieces of plain words.
func apart(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	return before == "" || after == "" || last == ' ' || first == ' ' || kindOf(last) == unspaced || kindOf(first) == unspaced
}

// arrival is a reply as keywords see it.
type arrival struct {
	channel *model.Channel
	// phone is normal, and number is as the carrier wrote it.
	phone, number string
	text, words   string
	// owner is the tenant whose number it is, if any.
	owner *tenant
}

// listens reports whether the service takes any replies from this phone to this number.
func (s *service) listens(a *arrival) bool {
	return (len(s.Channels) == 0 || slices.Contains(s.Channels, a.channel.Name)) && s.hasNumber(a) &&
		(s.PhonePattern == nil || s.PhonePattern.MatchString(bare(a.phone))) &&
		(s.NumberPattern == nil || s.NumberPattern.MatchString(bare(a.number)))
}

// hasNumber gives the service another tenant's number only if it names the whole of it.
func (s *service) hasNumber(a *arrival) bool {
	free := a.owner == nil || a.owner == s.tenant
	if len(s.Numbers) == 0 || !phone.IsDigits(bare(a.number)) {
		return len(s.Numbers) == 0 && free
	}
	for form := range formCount {
		digits := writtenAs(form, a.channel, a.number)
		if slices.ContainsFunc(s.Numbers, func(own string) bool { return digits == own || free && strings.HasPrefix(digits, own) }) {
			return true
		}
	}
	return false
}

func (s *service) takes(a *arrival) bool {
	begins := func(word string) bool {
		rest, ok := strings.CutPrefix(a.words, word)
		return ok && apart(word, rest)
	}
	return (len(s.words) == 0 || slices.ContainsFunc(s.words, begins)) && s.listens(a) &&
		(s.TextPattern == nil || s.TextPattern.MatchString(a.text))
}

// isNamedWith reports whether a reply is just one of the service's words and one of phrases, in either order.
func (s *service) isNamedWith(phrases []string, a *arrival) bool {
	return slices.ContainsFunc(s.words, func(word string) bool {
		after, first := strings.CutPrefix(a.words, word)
		before, last := strings.CutSuffix(a.words, word)
		return first && apart(word, after) && slices.Contains(phrases, phrase(after)) ||
			last && apart(before, word) && slices.Contains(phrases, phrase(before))
	}) && s.listens(a)
}
