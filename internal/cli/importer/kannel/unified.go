package kannel

import (
	"maps"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// replacement is one prefix of a unified-prefix, and the one that takes its place.
type replacement struct{ from, to string }

// unifiedPrefix is in the order written. The first that fits a number is the only one to apply.
type unifiedPrefix []replacement

func (u unifiedPrefix) apply(number string) string {
	for _, r := range u {
		if rest, fits := strings.CutPrefix(number, r.from); fits {
			return r.to + rest
		}
	}
	return number
}

func parseUnified(line *importer.Line) (u unifiedPrefix) {
	for _, entry := range entries(line) {
		prefixes := strings.Split(strings.Join(strings.Fields(entry), ""), ",")
		official := prefixes[0]
		if strings.HasPrefix(official, "-") { // It asks for the prefix to be removed.
			official = ""
		}
		for _, from := range prefixes {
			hidden := slices.ContainsFunc(u, func(earlier replacement) bool { return strings.HasPrefix(from, earlier.from) })
			if from != "" && from[0] != '-' && !hidden {
				u = append(u, replacement{from, official})
			}
		}
	}
	return u
}

// meaning returns the international digits that a replacement's numbers begin with afterwards. Where
// it makes them national, only the prefixes that it replaces can say which country that is.
func (u unifiedPrefix) meaning(r replacement, callingCode string) (digits string, ok bool) {
	if digits, ok = importer.International(r.to, ""); ok && r.to != "" {
		return digits, true
	}
	if digits, ok = importer.International(r.from, ""); ok {
		return digits, true
	}
	for _, sibling := range u {
		if digits, ok = importer.International(sibling.from, ""); ok && digits != "" && sibling.to == r.to {
			return digits, true
		}
	}
	return importer.International(r.from, callingCode)
}

// readUnified parses a unified-prefix, and adds the rules by which tenants' numbers get their meaning.
// Kannel only changes characters. Here a number is first understood, and then written for its channel.
func (c *conversion) readUnified(line *importer.Line, global bool) unifiedPrefix {
	u := parseUnified(line)
	var rules []importer.Rewrite
	for i, r := range slices.Backward(u) {
		meant, known := u.meaning(r, c.CallingCode())
		if !known {
			line.Note("%.20q is left out, as nothing says which country it is in; give --country", r.from)
			u = slices.Delete(u, i, i+1)
			continue
		}
		usual, international := importer.International(r.from, "")
		// A rule that changes no meaning can still keep a number from a later one, as 77 does from 7.
		guards := slices.ContainsFunc(rules, func(later importer.Rewrite) bool {
			return later.Prefix.To != "+" && strings.HasPrefix(r.from, later.Prefix.From[0]) && !strings.HasPrefix(r.from, "00")
		})
		gainsPlus := global && strings.HasPrefix(r.to, "+")
		if plus := r.from[0] == '+'; (!international || usual != meant) && (global || !plus) || !plus && (guards || gainsPlus) {
			rules = append(rules, prefixRule(r.from, "+"+meant))
		}
		if r.from == "0" { // Kannel would take a foreign number's 00 for the trunk prefix too.
			rules = append(rules, prefixRule("00", "+"))
		}
	}
	for _, rule := range slices.Backward(rules) {
		i := slices.IndexFunc(c.reading, func(earlier importer.Rewrite) bool { return earlier.Prefix.From[0] == rule.Prefix.From[0] })
		if i < 0 {
			c.reading = append(c.reading, rule)
		} else if meant := c.reading[i].Prefix.To; meant != rule.Prefix.To {
			line.Note("numbers that begin with %s are read as %s on every link", rule.Prefix.From[0], meant)
		}
	}
	return u
}

func prefixRule(from, to string) importer.Rewrite {
	return importer.Rewrite{Prefix: &importer.PrefixChange{From: []string{from}, To: to}}
}

// writing returns the rules by which a channel writes numbers as the global unified-prefix, and then its own, did.
func (c *conversion) writing(own unifiedPrefix) []importer.Rewrite {
	forms := map[string]string{}
	for _, r := range slices.Backward(c.unified) {
		meant, _ := c.unified.meaning(r, c.CallingCode())
		forms["+"+meant] = r.to
	}
	for _, r := range slices.Backward(own) {
		meant, _ := own.meaning(r, c.CallingCode())
		if r.from[0] == '+' {
			meant = r.from[1:]
		}
		for number, form := range forms {
			if strings.HasPrefix(number, "+"+meant) && own.apply(form) != form {
				forms[number] = own.apply(form)
			}
		}
		forms["+"+meant] = r.to
	}
	var rules []importer.Rewrite
	// Of the rules that fit a number the last wins, so the longer prefixes come later.
	for _, number := range slices.Sorted(maps.Keys(forms)) {
		if form := forms[number]; form != number {
			rules = append(rules, prefixRule(number, form))
		}
	}
	return rules
}

// international reads a prefix of a list as tenants' numbers are read.
func (c *conversion) international(prefix string) (digits string, ok bool) {
	for _, rule := range c.reading {
		if rest, fits := strings.CutPrefix(prefix, rule.Prefix.From[0]); fits {
			return importer.International(rule.Prefix.To+rest, "")
		}
	}
	return importer.International(prefix, c.CallingCode())
}
