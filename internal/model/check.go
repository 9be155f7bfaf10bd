package model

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
func (v *validator) require(p *Path, present bool, example string) bool {
	if !present {
		v.fault(p, "a value is required", fmt.Sprintf("add one, like %s: %s", p.Name, example))
	}
	return present
}

// owners remembers where each value that must be unique was first used.
type owners map[string]*Path

// unique reports a value that another item has. One item may repeat its own.
func (v *validator) unique(seen owners, item, p *Path, value string) {
	if value == "" {
		return
	}
	if first, taken := seen[value]; !taken {
		seen[value] = item
	} else if first != item {
		v.clash(p, first)
	}
}

// clash reports a value that an earlier item has.
func (v *validator) clash(p, first *Path) {
	v.fault(p, v.withLine(first)+" has the same value", "give each its own")
}

// name checks the key "name" of an item, and that no item seen has it.
func (v *validator) name(seen owners, item *Path, name string) {
	v.nameForm(item, name)
	v.unique(seen, item, item.key("name"), name)
}

func (v *validator) nameForm(item *Path, name string) {
	p := item.key("name")
	// A name of dots alone cannot be a step in a URL's path.
	if v.require(p, name != "", "main") && (len(name) > maxNameLength || !namePattern.MatchString(name) || strings.Trim(name, ".") == "") {
		v.fault(p, fmt.Sprintf("%q cannot be a name", name), fmt.Sprintf("use letters, digits, -, _ and ., at most %d bytes", maxNameLength))
	}
}

func (v *validator) oneOf(p *Path, what, value string, choices ...string) {
	if !slices.Contains(choices, value) {
		v.fault(p, fmt.Sprintf("%q is not a known %s", value, what), Suggest(value, choices))
	}
}

// undefined reports a reference to a channel or tenant that does not exist.
func (v *validator) undefined(p *Path, what, name string, defined []string) {
	v.fault(p, fmt.Sprintf("no %s named %q is defined under %[1]ss", what, name), Suggest(name, defined))
}

func (v *validator) tenantNames(p *Path, names []string, c *Config) {
	for i, name := range names {
		if c.TenantNamed(name) == nil {
			v.undefined(p.item(i), "tenant", name, c.TenantNames())
		}
	}
}

func (v *validator) channelNames(p *Path, names []string, c *Config) {
	for i, name := range names {
		v.channelName(p.item(i), name, c)
	}
}

func (v *validator) channelName(p *Path, name string, c *Config) {
	if c.ChannelNamed(name) == nil {
		v.undefined(p, "channel", name, namesOf(c.Channels, func(c *Channel) string { return c.Name }))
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

func (v *validator) digits(p *Path, text string) {
	if !isDigits(text) || len(text) > longestSender {
		v.fault(p, fmt.Sprintf("%q is not a number of at most %d digits", text, longestSender), "write digits only")
	}
}

// prefix checks the beginning of an international number, and drops its plus.
func (v *validator) prefix(p *Path, prefix *string) {
	digits := strings.TrimPrefix(*prefix, "+")
	if digits == "" || digits[0] == '0' || len(digits) > maxPrefixLength || !isDigits(digits) {
		v.fault(p, fmt.Sprintf("%q is not the beginning of an international number", *prefix), "write digits from the country code on, like 86138")
	}
	*prefix = digits
}

// country checks an ISO 3166 code, and puts it in upper case.
func (v *validator) country(p *Path, code *string) {
	*code = strings.ToUpper(*code)
	if phonenumbers.GetCountryCodeForRegion(*code) == 0 {
		v.fault(p, fmt.Sprintf("%q is not a country", *code), "use a two-letter ISO 3166 code, like CN, GB or US")
	}
}

// currency checks an ISO 4217 code, and puts it in upper case.
func (v *validator) currency(p *Path, code *string, fallback string) {
	if *code == "" {
		*code = fallback
		return
	}
	*code = strings.ToUpper(*code)
	if !currencyPattern.MatchString(*code) {
		v.fault(p, fmt.Sprintf("%q is not a currency", *code), "use a three-letter ISO 4217 code, like CNY or EUR")
	}
}

// words refuses a blank entry, which would match everything.
func (v *validator) words(p *Path, words []string) {
	for i, word := range words {
		if strings.TrimSpace(word) == "" {
			v.fault(p.item(i), "the item is blank", "fill it in or remove it")
		}
	}
}
