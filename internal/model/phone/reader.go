package phone

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nyaruka/phonenumbers"
)

// ErrAmbiguous is for digits that could be a national or an international number.
var ErrAmbiguous = errors.New("write it with a plus and its country code")

// Reader reads the numbers that tenants and operators type.
type Reader struct {
	home *Plan
	// served are the channels' countries, when there is no default country.
	served []*Plan
	// oneCountry is set when every channel is in the same country.
	oneCountry bool
}

// NewReader takes the default country and each channel's. Any may be empty.
func NewReader(defaultCountry string, channelCountries []string) *Reader {
	r := &Reader{home: PlanOf(defaultCountry)}
	if r.home != noPlan {
		return r
	}
	countries := slices.Compact(slices.Sorted(slices.Values(channelCountries)))
	r.oneCountry = len(countries) == 1
	for _, country := range countries {
		if p := PlanOf(country); p != noPlan {
			r.served = append(r.served, p)
		}
	}
	return r
}

// Read returns a number's normal form. With no default country, digits without a
// plus are international unless they are a national mobile number where a channel is.
func (r *Reader) Read(typed string) (string, error) {
	for _, p := range r.served {
		national, ok := p.nationalMobile(typed)
		if !ok {
			continue
		}
		if !r.oneCountry {
			return "", fmt.Errorf("it may be +%s%s, in %s, or belong to another country; %w", p.code, national, p.country, ErrAmbiguous)
		}
		return p.Parse(typed)
	}
	return r.home.Parse(typed)
}

// ReadListed is Read for a row of a file or a list, where a digit is easily lost
// or doubled. It also refuses a length that the number's country does not have.
func (r *Reader) ReadListed(typed string) (string, error) {
	number, err := r.Read(typed)
	if err != nil {
		return "", err
	}
	p := planOfDigits(number[1:])
	national := number[1+len(p.code):]
	if p == noPlan || p.isWhole(national) || isChineseDevice(number) || phonenumbers.IsValidNumber(parsed(number)) ||
		!p.beginsAsMobile(national) && slices.Contains(p.landlineLengths, int32(len(national))) {
		return number, nil
	}
	return "", fmt.Errorf("it has %d digits after +%s, and no such number in %s has that many", len(national), p.code, p.country)
}
