package phone

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCountriesThatShareACallingCodeAreToldApart(t *testing.T) {
	for number, want := range map[string]string{
		"+8613800138000": "CN", "+12125550123": "US", "+14165550123": "CA", "+18765550123": "JM", "+77012345678": "KZ",
		"+79123456789": "RU", "+447781123456": "GG", "+447700900123": "GB", "+999123": "", "+100": "US",
	} {
		assert.Equal(t, want, Country(number), number)
		assert.Equal(t, want, Country(number), "remembered")
	}
}

func TestRememberedCarriersAndProvincesAgreeWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		number := fmt.Sprintf("+861%d", 3_000_000_000+random.Int64N(7_000_000_000))
		carrier, err := phonenumbers.GetCarrierForNumber(parsed(number), "en")
		require.NoError(t, err)
		require.Equal(t, strings.ToLower(strings.TrimPrefix(carrier, "China ")), OperatorOf(number).Carrier.String(), number)

		place, err := phonenumbers.GetGeocodingForNumber(parsed(number), "zh")
		require.NoError(t, err)
		require.Equal(t, place == "中国", ProvinceOf(number) == 0, number)
		require.Contains(t, place, provinces[ProvinceOf(number)].chinese)
	}
}

func TestAProvinceIsNamedInEitherLanguage(t *testing.T) {
	for _, name := range []string{"Beijing", "beijing", "北京", "北京市"} {
		province, err := ParseProvince(name)
		require.NoError(t, err)
		assert.Equal(t, ProvinceOf("+8613800138000"), province)
	}
	_, err := ParseProvince("Peking")
	assert.ErrorContains(t, err, "Peking")
}

func TestTheLongestPrefixWins(t *testing.T) {
	var p Prefixes[string]
	_, none := p.Longest("86")
	assert.Nil(t, none)
	for _, prefix := range []string{"861", "86138", "", "86", "86138"} {
		*p.Slot(prefix) = prefix
	}
	for digits, want := range map[string]string{"8613800": "86138", "8613": "861", "862": "86", "86x38": "86", "44": ""} {
		length, value := p.Longest(digits)
		assert.Equal(t, want, *value)
		assert.Len(t, want, length)
	}
}

func TestSharingValuesChangesNoAnswer(t *testing.T) {
	var p Prefixes[string]
	routes := map[string]string{"": "any", "86": "china", "86138": "mobile", "86139": "mobile", "861390": "china"}
	for prefix, route := range routes {
		*p.Slot(prefix) = route
	}
	ShareValues(&p)
	assert.Len(t, p.values, 3)
	for prefix, route := range routes {
		_, value := p.Longest(prefix + "7")
		assert.Equal(t, route, *value)
	}
}
