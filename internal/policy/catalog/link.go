package catalog

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/unicode/norm"
)

var (
	// plainLink has a scheme, begins with www, or is an IP address with a path or a port.
	plainLink = regexp.MustCompile(`(?i)://|\bwww\.\w|\d+\.\d+\.\d+\.\d+[/:]`)
	// dottedWords gives what makes them an email address, the words, and the slash after them.
	dottedWords = regexp.MustCompile(`([\w.+-]+@)?((?:[\w-]+\.)+[\w-]+)(/?)`)

	commonDomains = []string{"com", "net", "org", "cn"}
)

// hasLink reports whether a phone might show some of a text as a link to a site.
// An email address is not one.
func hasLink(text string) bool {
	if !strings.ContainsAny(text, ".:。．｡：") {
		return false
	}
	// Browsers take a Chinese full stop for a dot.
	text = strings.ReplaceAll(norm.NFKC.String(text), "。", ".")
	return plainLink.MatchString(text) || slices.ContainsFunc(dottedWords.FindAllStringSubmatch(text, -1), func(match []string) bool {
		hasPath := match[3] == "/"
		isEmail := !hasPath && match[1] != ""
		return !isEmail && slices.ContainsFunc(strings.Split(match[2], ".")[1:], func(word string) bool { return isTopDomain(word, hasPath) })
	})
}

// isTopDomain passes over a capitalised word with no path, since Li and Wang are domains too.
func isTopDomain(word string, hasPath bool) bool {
	lower := strings.ToLower(word)
	if capitalised := word[0] != lower[0] && word[1:] == lower[1:]; capitalised && !hasPath {
		return slices.Contains(commonDomains, lower)
	}
	_, listed := publicsuffix.PublicSuffix("a." + lower)
	return listed
}
