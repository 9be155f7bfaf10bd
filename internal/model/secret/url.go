package secret

import (
	"regexp"
	"strings"
)

const shortestToken = 8

var (
	// urlPiece is a template's action, an escape, or a run of the characters that tokens are made of.
	urlPiece = regexp.MustCompile(`\{\{.*?\}\}|\$\{.*?\}|%(?:[0-9A-Fa-f]{2}|[A-Za-z])|[\w+~:.-]+`)
	// word is what people write in a path: messages, SendSMS, v2, 2010, php.
	word      = regexp.MustCompile(`^(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,8}(?:[a-z]{2,15})?)(?:[A-Z][a-z]{2,15})*(?:SMS|MMS|DLR|API|URL|MO|MT|V)?\d{0,2}|\d{0,5})$`)
	separator = regexp.MustCompile(`[_+~:.-]`)
)

// HideTokens replaces each piece of a URL's path and query that is long and is not made of words, since
// many services give out a URL that is itself the credential. The URL may be only a path, and need not be valid.
func HideTokens(url string) string {
	start := 0
	if scheme, rest, absolute := strings.Cut(url, "://"); absolute && !strings.ContainsAny(scheme, "/?") {
		start = len(scheme) + len("://") + strings.IndexAny(rest+"/", "/?#")
	}
	return url[:start] + urlPiece.ReplaceAllStringFunc(url[start:], func(piece string) string {
		if len(piece) < shortestToken || strings.HasSuffix(piece, "}") || isWords(piece) {
			return piece
		}
		return Hidden
	})
}

func isWords(piece string) bool {
	for _, each := range separator.Split(piece, -1) {
		if !word.MatchString(each) {
			return false
		}
	}
	return true
}
