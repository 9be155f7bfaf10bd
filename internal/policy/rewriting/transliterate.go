package rewriting

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mozillazg/go-unidecode"
	"golang.org/x/text/unicode/norm"

	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Transliterate returns content in a link's narrow alphabet, which is usually GSM. It returns
// it unchanged, and false, unless all of it can be written so in no more parts.
func Transliterate(content text.Content, profile text.Profile) (text.Content, bool) {
	if content.Binary || content.Marks.Scheme != 0 {
		return content, false
	}
	coding, parts := text.Count(content, profile)
	if coding == profile.Narrow {
		return content, false
	}
	var body strings.Builder
	for word := range strings.SplitAfterSeq(norm.NFC.String(content.Body), " ") {
		inAddress := strings.ContainsAny(word, "@") || strings.Contains(word, "://") || strings.Contains(word, "www.")
		for _, r := range word {
			if fits(r, profile) {
				body.WriteRune(r)
			} else if plain, ok := substitute(r); ok && (!inAddress || !unicode.IsLetter(r)) {
				body.WriteString(plain)
			} else {
				return content, false
			}
		}
	}
	narrow := content
	narrow.Body, narrow.Wide = body.String(), false
	if coding, narrowParts := text.Count(narrow, profile); coding != profile.Narrow || narrowParts > parts {
		return content, false
	}
	return narrow, true
}

func fits(r rune, profile text.Profile) bool {
	if ' ' <= r && r <= 'Z' || 'a' <= r && r <= 'z' {
		return true
	}
	coding, _ := text.Count(text.Content{Body: string(r)}, profile)
	return coding == profile.Narrow
}

// substitute knows only what keeps its meaning in ASCII. The library would also spell
// out other scripts, and turn 10² into 102 and ₹ into nothing.
func substitute(r rune) (plain string, ok bool) {
	switch {
	case r == '`':
		return "'", true
	case unicode.IsSpace(r):
		return " ", true
	case unicode.Is(unicode.Cf, r):
		return "", true
	}
	plain = unidecode.Unidecode(string(r))
	if unicode.Is(unicode.Latin, r) {
		return plain, plain != "" && !strings.ContainsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	harmless := unicode.In(r, unicode.Pd, unicode.Pi, unicode.Pf) || '！' <= r && r <= '～' || strings.ContainsRune("…•·„‚′″´ʼ−×©®™", r)
	plain = strings.ReplaceAll(plain, "`", "'")
	return plain, harmless && plain != "" && plain != "[?]"
}

// Replaced lists the characters that Transliterate replaces in a text, and what stands for each.
func Replaced(body string, profile text.Profile) (before, after string) {
	var seen []rune
	var replacements []string
	for _, r := range norm.NFC.String(body) {
		if !fits(r, profile) && !slices.Contains(seen, r) {
			plain, _ := substitute(r)
			seen, replacements = append(seen, r), append(replacements, plain)
		}
	}
	return strings.Join(strings.Split(string(seen), ""), " "), strings.Join(replacements, " ")
}
