package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

const (
	maxNameLength = 64
	// maxPrefixLength is the length of the longest international number.
	maxPrefixLength = 15
)

var (
	namePattern     = regexp.MustCompile(`^[\pL\pM\p{Nd}_.-]+$`)
	currencyPattern = regexp.MustCompile(`^[A-Z]{3}$`)
)

// require reports a key that must have a value, unless it is present.
func (l *loader) require(p *place, present bool, example string) bool {
	if !present {
		l.fault(p, "a value is required", fmt.Sprintf("add one, like %s: %s", p.name, example))
	}
	return present
}

// owners remembers where each value that must be unique was first used.
type owners map[string]*place

// unique reports a value that another item has. One item may repeat its own.
func (l *loader) unique(seen owners, item, p *place, value string) {
	if value == "" {
		return
	}
	if first, taken := seen[value]; !taken {
		seen[value] = item
	} else if first != item {
		l.fault(p, fmt.Sprintf("%s on line %d has the same value", first.path(), first.line), "give each its own")
	}
}

// name checks the key "name" of an item.
func (l *loader) name(seen owners, item *place, name string) {
	p := item.key("name")
	if !l.require(p, name != "", "main") {
		return
	}
	// A name of dots alone cannot be a step in a URL's path.
	if len(name) > maxNameLength || !namePattern.MatchString(name) || strings.Trim(name, ".") == "" {
		l.fault(p, fmt.Sprintf("%q cannot be a name", name), fmt.Sprintf("use letters, digits, -, _ and ., at most %d bytes", maxNameLength))
	}
	l.unique(seen, item, p, name)
}

func (l *loader) oneOf(p *place, what, value string, choices ...string) {
	if !slices.Contains(choices, value) {
		l.fault(p, fmt.Sprintf("%q is not a known %s", value, what), suggest(value, choices))
	}
}

// undefined reports a reference to a channel or tenant that the file does not have.
func (l *loader) undefined(p *place, what, name string, defined []string) {
	l.fault(p, fmt.Sprintf("no %s named %q is defined under %[1]ss", what, name), suggest(name, defined))
}

func (l *loader) tenantNames(p *place, names []string, c *Config) {
	for i, name := range names {
		if c.TenantNamed(name) == nil {
			l.undefined(p.item(i), "tenant", name, namesOf(c.Tenants, func(t *Tenant) string { return t.Name }))
		}
	}
}

func namesOf[T any](items []T, name func(*T) string) []string {
	names := make([]string, len(items))
	for i := range items {
		names[i] = name(&items[i])
	}
	return names
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

func (l *loader) digits(p *place, text string) {
	if !isDigits(text) || len(text) > longestSender {
		l.fault(p, fmt.Sprintf("%q is not a number of at most %d digits", text, longestSender), "write digits only")
	}
}

// prefix checks the beginning of an international number, and drops its plus.
func (l *loader) prefix(p *place, prefix *string) {
	digits := strings.TrimPrefix(*prefix, "+")
	if digits == "" || digits[0] == '0' || len(digits) > maxPrefixLength || !isDigits(digits) {
		l.fault(p, fmt.Sprintf("%q is not the beginning of an international number", *prefix), "write digits from the country code on, like 86138")
	}
	*prefix = digits
}

// country checks an ISO 3166 code, and puts it in upper case.
func (l *loader) country(p *place, code *string) {
	*code = strings.ToUpper(*code)
	if phonenumbers.GetCountryCodeForRegion(*code) == 0 {
		l.fault(p, fmt.Sprintf("%q is not a country", *code), "use a two-letter ISO 3166 code, like CN, GB or US")
	}
}

// currency checks an ISO 4217 code, and puts it in upper case.
func (l *loader) currency(p *place, code *string, fallback string) {
	if *code == "" {
		*code = fallback
		return
	}
	*code = strings.ToUpper(*code)
	if !currencyPattern.MatchString(*code) {
		l.fault(p, fmt.Sprintf("%q is not a currency", *code), "use a three-letter ISO 4217 code, like CNY or EUR")
	}
}

// words refuses a blank entry, which would match everything.
func (l *loader) words(p *place, words []string) {
	for i, word := range words {
		if strings.TrimSpace(word) == "" {
			l.fault(p.item(i), "the item is blank", "fill it in or remove it")
		}
	}
}
