package admission

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// consentWords are the replies by which a phone opts out and in, each as a phrase.
type consentWords struct {
	outAlone, outFirst, in []string
}

func newConsentWords(c *model.Compliance) consentWords {
	return consentWords{phrases(c.OptOutWords), phrases(c.OptOutFirstWords), phrases(c.OptInWords)}
}

// courtesies may come before a first word.
var courtesies = phrases([]string{"please", "pls", "plz", "bitte", "svp", "por favor", "пожалуйста", "请", "請", "我要"})

func (w *consentWords) optsOut(reply string) bool {
	if slices.Contains(w.outAlone, reply) {
		return true
	}
	for _, courtesy := range courtesies {
		reply = strings.TrimPrefix(reply, courtesy)
	}
	return slices.ContainsFunc(w.outFirst, func(first string) bool { return strings.HasPrefix(reply, first) })
}

// optsIn lets only one of the tenant's names follow the word, since consent must be beyond doubt.
func (w *consentWords) optsIn(reply string, t *tenant) bool {
	return slices.ContainsFunc(w.in, func(word string) bool {
		rest, ok := strings.CutPrefix(reply, word)
		return ok && (rest == "" || t != nil && slices.Contains(phrases(append([]string{t.Name, t.Signature}, t.senders...)), rest))
	})
}

func phrases(texts []string) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = phrase(text)
	}
	return all
}

// phrase is a text's words, each followed by a space, without case, width, accents
// or punctuation. A text with no word in it, such as #, is kept as one.
func phrase(text string) string {
	var words strings.Builder
	previous := separator
	for _, r := range string(fold(nil, norm.NFKD.String(text))) + " " {
		if unicode.Is(unicode.Mn, r) {
			continue
		}
		kind := kindOf(r)
		if previous != separator && (kind != previous || kind == unspaced) {
			words.WriteByte(' ')
		}
		if previous = kind; kind != separator {
			words.WriteRune(r)
		}
	}
	return cmp.Or(words.String(), foldName(text)+" ")
}

type characterKind uint8

const (
	separator characterKind = iota
	letter
	digit
	// unspaced scripts do not mark where a word ends, so each character counts as one.
	unspaced
)

func kindOf(r rune) characterKind {
	switch {
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return unspaced
	case unicode.In(r, unicode.L, unicode.Mc):
		return letter
	case unicode.IsDigit(r):
		return digit
	}
	return separator
}
