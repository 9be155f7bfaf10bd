package phone

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNumbersAsPeopleTypeThemAreOneNumber(t *testing.T) {
	for _, c := range []struct{ country, want, typed string }{
		{"CN", "+8613800138000", "13800138000|138 0013 8000|+86-138-0013-8000|008613800138000|8613800138000|013800138000|" +
			"１３８００１３８０００|＋８６　１３８００１３８０００|(+86) 138.0013.8000|\u202a138\u00a00013\u20138000\u202c|+86 013800138000"},
		{"", "+8613800138000", "8613800138000|+8613800138000|0086 138 0013 8000| +8613800138000\n"},
		{"GB", "+447700900123", "07700 900123|7700900123|447700900123|+44 (0)7700 900123|00447700900123"},
		{"US", "+12125550123", "(212) 555-0123|1-212-555-0123|212.555.0123"},
		{"US", "+447700900123", "011 44 7700 900123"},
		{"AU", "+447700900123", "0011 44 7700 900123"},
		{"RU", "+79123456789", "8 (912) 345-67-89|79123456789|9123456789"},
		{"RU", "+78123456789", "8123456789"},
		{"IT", "+390612345678", "06 1234 5678|+39 06 1234 5678"},
		{"IN", "+919123456789", "9123456789|919123456789"},
		{"", "+10086", "10086"},
		{"", "+999123", "+999123"},
	} {
		for typed := range strings.SplitSeq(c.typed, "|") {
			got, err := PlanOf(c.country).Parse(typed)
			assert.NoError(t, err, typed)
			assert.Equal(t, c.want, got, "%q in %q", typed, c.country)
		}
	}
}

func TestANumberIsRefusedForItsFormByName(t *testing.T) {
	for want, list := range map[error]string{
		ErrSpreadsheet: "1.38E+10|1,38e10|8.6138E+12|13800138000.0|1E+10",
		ErrTooShort:    "|+|12|()|001",
		ErrTooLong:     "1234567890123456|" + strings.Repeat("1", 1000),
		ErrCharacter:   "138abc|12+345|++8613800138000|138\x00123|\xff123|138,139",
		ErrNoCountry:   "07700900123|+0123456|000123",
	} {
		for typed := range strings.SplitSeq(list, "|") {
			_, err := PlanOf("").Parse(typed)
			assert.ErrorIs(t, err, want, "%q", typed)
		}
	}
}

func TestACarrierLeavesOutThePlusOfAnyNumber(t *testing.T) {
	for written, want := range map[string]string{
		"13800138000": "+8613800138000", "8613800138000": "+8613800138000", "+8613800138000": "+8613800138000",
		"14000000001": "+8614000000001", "447700900123": "+447700900123", "33612345678": "+33612345678", "10086": "+8610086",
	} {
		got, err := PlanOf("CN").Received(written)
		assert.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestNationalFormIsAsDialledAtHome(t *testing.T) {
	assert.Equal(t, "13800138000", PlanOf("CN").National("+8613800138000"))
	assert.Equal(t, "07700900123", PlanOf("GB").National("+447700900123"))
	assert.Equal(t, "60123", PlanOf("GB").National("+4460123"))
	assert.Equal(t, "+447700900123", PlanOf("CN").National("+447700900123"))
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"+44 (0)7700 900123", "0086", "１３８", "1.38E+10", "000"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		for _, country := range []string{"", "CN", "US", "IT"} {
			if number, err := PlanOf(country).Received(typed); err == nil {
				assert.NotZero(t, Key(number), number)
				Country(number)
			}
		}
	})
}
