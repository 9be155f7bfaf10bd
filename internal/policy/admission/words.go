package admission

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coregx/ahocorasick"
	"golang.org/x/text/width"
)

// words finds any of many words in one pass. nil has none.
type words struct {
	automaton *ahocorasick.Automaton
	written   []string
}

func newWords(list []string) *words {
	w, builder := new(words), ahocorasick.NewBuilder()
	for _, word := range list {
		if folded := fold(nil, word); len(folded) > 0 {
			builder.AddPattern(folded)
			w.written = append(w.written, word)
		}
	}
	var err error
	if w.automaton, err = builder.Build(); err != nil {
		return nil // It fails only for want of a word.
	}
	return w
}

func (w *words) find(folded []byte) (word string, ok bool) {
	if w == nil {
		return "", false
	}
	match, ok := w.automaton.Find(folded, 0)
	return w.written[match.PatternID], ok
}

// fold appends s without differences of case and width, and without invisible
// characters. It goes by rune because x/text's transformers allocate.
func fold(dst []byte, s string) []byte {
	for _, r := range s {
		switch {
		case 'A' <= r && r <= 'Z':
			r += 'a' - 'A'
		case r < utf8.RuneSelf, '一' <= r && r <= '鿿':
		case unicode.Is(unicode.Cf, r):
			continue
		default:
			if folded := width.LookupRune(r).Folded(); folded != 0 {
				r = folded
			}
			r = unicode.ToLower(unicode.ToUpper(r))
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

// foldName returns the form in which names of senders are compared.
func foldName(s string) string {
	return strings.TrimFunc(string(fold(nil, s)), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(".!。\"“”", r)
	})
}
