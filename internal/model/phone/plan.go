// Package phone reads and writes phone numbers, and knows where they belong.
// A number in normal form is a plus and up to 15 digits, the first not a zero.
package phone

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"
)

// Plan is one country's way of dialling. The zero Plan has no country, and
// reads bare digits as an international number.
type Plan struct {
	country string
	code    string
	// trunk goes before a national number, and exit before an international one.
	trunk, exit string
	// lengths are those of a whole national mobile number, without the trunk.
	lengths []int32
	// landlineLengths are the same for fixed lines.
	landlineLengths []int32
	mobileStarts    func() *mobileStarts
	// sharesCode is set when other countries have the same calling code.
	sharesCode bool
	// mobileTrunk is the trunk, where people write it before mobile numbers.
	mobileTrunk func() string
}

type planTable struct {
	byCountry map[string]*Plan
	// byCode holds the main country of each calling code.
	byCode [1000]*Plan
}

var (
	noPlan = new(Plan)
	plans  = sync.OnceValue(loadPlans)
)

func loadPlans() *planTable {
	collection, err := phonenumbers.MetadataCollection()
	if err != nil {
		panic(err) // The data is compiled in.
	}
	all := &planTable{byCountry: map[string]*Plan{}}
	for _, region := range collection.GetMetadata() {
		if region.GetId() == phonenumbers.REGION_CODE_FOR_NON_GEO_ENTITY {
			continue
		}
		plan, code := newPlan(region), int(region.GetCountryCode())
		all.byCountry[plan.country] = plan
		if phonenumbers.GetRegionCodeForCountryCode(code) == plan.country {
			all.byCode[code] = plan
		}
	}
	return all
}

func newPlan(region *phonenumbers.PhoneMetadata) *Plan {
	code := int(region.GetCountryCode())
	p := &Plan{
		country:    region.GetId(),
		code:       strconv.Itoa(code),
		trunk:      region.GetNationalPrefix(),
		lengths:    region.GetMobile().GetPossibleLength(),
		sharesCode: len(phonenumbers.GetRegionCodesForCountryCode(code)) > 1,
	}
	if len(p.lengths) == 0 { // The table omits lengths that equal the general ones.
		p.lengths = region.GetGeneralDesc().GetPossibleLength()
	}
	if p.landlineLengths = region.GetFixedLine().GetPossibleLength(); len(p.landlineLengths) == 0 {
		p.landlineLengths = region.GetGeneralDesc().GetPossibleLength()
	}
	p.mobileStarts = sync.OnceValue(func() *mobileStarts { return findMobileStarts(region.GetMobile().GetNationalNumberPattern()) })
	for _, exit := range []string{region.GetInternationalPrefix(), region.GetPreferredInternationalPrefix()} {
		if IsDigits(exit) {
			p.exit = exit
		}
	}
	p.mobileTrunk = sync.OnceValue(p.findMobileTrunk)
	return p
}

func (p *Plan) findMobileTrunk() string {
	example := phonenumbers.GetExampleNumberForType(p.country, phonenumbers.MOBILE)
	if example == nil {
		return p.trunk
	}
	written := phonenumbers.NormalizeDigitsOnly(phonenumbers.Format(example, phonenumbers.NATIONAL))
	if written == phonenumbers.GetNationalSignificantNumber(example) {
		return ""
	}
	return p.trunk
}

// PlanOf returns the plan of an ISO 3166 country; for any other text, the zero Plan.
func PlanOf(country string) *Plan {
	if country == "" {
		return noPlan
	}
	if p := plans().byCountry[country]; p != nil {
		return p
	}
	return noPlan
}

// planOfDigits returns the main plan for the calling code that digits begin with.
func planOfDigits(digits string) *Plan {
	byCode, code := &plans().byCode, 0
	for i := range min(3, len(digits)) {
		code = code*10 + int(digits[i]-'0')
		if p := byCode[code]; p != nil {
			return p
		}
	}
	return noPlan
}

// Code returns the calling code, such as "86".
func (p *Plan) Code() string { return p.code }

func (p *Plan) isWhole(national string) bool { return slices.Contains(p.lengths, int32(len(national))) }

// National writes a normal number as it is dialled in the country. A foreign
// number stays as it is.
func (p *Plan) National(number string) string {
	national, ok := strings.CutPrefix(number[1:], p.code)
	switch {
	case !ok || p.code == "":
		return number
	case !p.isWhole(national):
		return national
	}
	return p.mobileTrunk() + national
}
