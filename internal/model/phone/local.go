package phone

import (
	"slices"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// Stated is what a sender says of digits that have no plus.
type Stated uint8

// Internal is a number that only one network knows, such as a short code.
const (
	Unstated Stated = iota
	National
	Internal
)

const (
	// maxShortCode is less than the digits of any international number.
	maxShortCode = 6
	// maxLocal is the most digits that a GSM address holds.
	maxLocal = 20
	// minMislabelled is more than most national numbers have.
	minMislabelled = 11
	// chineseService begins China's service numbers, and no international number.
	chineseService = "106"
)

// Local is a number that cannot be written in international form.
type Local struct {
	Digits string
	// RoutedAs is the normal number that stands for it in routes and prices. It is a
	// plus alone when nothing says which country it is in.
	RoutedAs string
}

// ReadStated reads a number that a sender or a carrier may have stated the type of. It
// returns neither a number nor a Local when the usual reading holds.
func (p *Plan) ReadStated(typed string, stated Stated) (number string, local *Local) {
	if typed == "" || typed[0] == '+' {
		return "", nil
	}
	digits, plus, err := Clean(typed)
	if err != nil || plus || digits == "" || len(digits) > maxLocal {
		return "", nil
	}
	short := p.isShortCode(digits)
	switch {
	case stated == Unstated && (!short || len(digits) < minDigits):
		return "", nil
	case stated == National && len(digits) >= minMislabelled && p.isForeignMobile(digits):
		// Kannel calls every number national that it is given without a plus.
		return "+" + digits, nil
	case stated == National && !short && (p != noPlan || strings.HasPrefix(digits, "00")):
		number, _ = p.Parse(digits)
		return number, nil
	}
	return "", &Local{digits, p.routedAs(digits)}
}

func (p *Plan) isShortCode(digits string) bool {
	switch {
	case p == noPlan:
		return len(digits) <= maxShortCode && digits[0] != '0' || strings.HasPrefix(digits, chineseService)
	case p.isWhole(digits):
		// Beijing's landlines begin with 10 too, and are shorter.
		return p.country == "CN" && strings.HasPrefix(digits, chineseService)
	}
	fits := func(length int32) bool { return length > 0 && int(length) <= len(digits) }
	return len(digits) <= maxShortCode || !slices.ContainsFunc(p.lengths, fits) && !slices.ContainsFunc(p.landlineLengths, fits) ||
		p.country == "CN" && len(digits) != 10 && strings.HasPrefix(digits, chineseService)
}

// isForeignMobile reports whether digits are a whole mobile number with its country's code,
// and not one of p's own without it. Any Chinese mobile has the form of an American one.
func (p *Plan) isForeignMobile(digits string) bool {
	abroad := planOfDigits(digits)
	national := digits[len(abroad.code):]
	_, ownMobile := p.nationalMobile(digits)
	return !ownMobile && abroad != noPlan && abroad.isWhole(national) && abroad.beginsAsMobile(national) &&
		(abroad.code != "1" || phonenumbers.IsValidNumber(parsed("+"+digits)))
}

// routedAs prefers a reading that a carrier might deliver abroad, so that a stated type
// is no way round prices and block lists.
func (p *Plan) routedAs(digits string) string {
	if p.isForeignMobile(digits) {
		return "+" + digits
	}
	if number, err := p.Parse(digits); err == nil && (p != noPlan || strings.HasPrefix(digits, "00")) {
		return number
	}
	return "+" + p.code
}

// ReadStated is that of the default country's plan, or else of the one that every channel is in.
// With channels in several, a national mobile number is left for Read to call ambiguous.
func (r *Reader) ReadStated(typed string, stated Stated) (number string, local *Local) {
	if r.oneCountry && len(r.served) == 1 && stated != Unstated {
		return r.served[0].ReadStated(typed, stated)
	}
	if stated == National && slices.ContainsFunc(r.served, func(p *Plan) bool { _, mobile := p.nationalMobile(typed); return mobile }) {
		return "", nil
	}
	if number, local = r.home.ReadStated(typed, stated); local != nil && r.oneCountry && len(r.served) == 1 {
		local.RoutedAs = r.served[0].routedAs(local.Digits)
	}
	return number, local
}
