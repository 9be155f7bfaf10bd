package pricefile

import (
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// otherNames are those that price lists use and CLDR does not.
var otherNames = map[string]string{
	"UK": "GB", "Great Britain": "GB", "United States of America": "US", "UAE": "AE", "Russian Federation": "RU", "Czech Republic": "CZ",
	"Hong Kong": "HK", "香港": "HK", "Macau": "MO", "Macao": "MO", "澳门": "MO", "Ivory Coast": "CI", "Türkiye": "TR", "Myanmar": "MM",
	"Republic of Korea": "KR", "North Macedonia": "MK", "Eswatini": "SZ", "Palestine": "PS", "DR Congo": "CD", "中国大陆": "CN",
}

func countryKey(name string) string { return phone.Carrier(strings.ReplaceAll(name, "&", "and")).Key() }

var countries = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	for country := range phonenumbers.GetSupportedRegions() {
		region := language.MustParseRegion(country)
		for _, name := range []string{country, region.ISO3(), display.English.Regions().Name(region), display.SimplifiedChinese.Regions().Name(region)} {
			all[countryKey(name)] = country
		}
	}
	for name, country := range otherNames {
		all[countryKey(name)] = country
	}
	delete(all, "")
	return all
})

// countryNamed returns the ISO 3166 code for a code, or a name in English or Chinese; "" if there is none.
func countryNamed(name string) string { return countries()[countryKey(name)] }
