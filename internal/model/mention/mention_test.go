package mention

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAddressIsStruckHoweverItIsWrittenAndNoOtherIs(t *testing.T) {
	for address, texts := range map[string]map[string]string{
		"+8613800138000": {
			"+8613800138000":                   "erased",
			"otp-13800138000-7":                "otp-erased-7",
			"call +86 138-0013-8000, or not":   "call erased, or not",
			"/dlr?to=%2B8613800138000&n=1":     "/dlr?to=%2Berased&n=1",
			"008613800138000 and 13800138000":  "erased and erased",
			"+86138001380001":                  "",
			"+113800138000":                    "",
			"+13800138000":                     "",
			"+8613800138001 at 13:80, 0138000": "",
		},
		"+447700900123": {"(07700) 900123": "(erased", "+44 (0)7700 900123": "erased"},
		"ann@example.com": {
			"550 <Ann@Example.com>: unknown":       "550 <erased>: unknown",
			"write to ann%40example.com.":          "write to erased.",
			"joann@example.com ann@example.com.au": "",
			"mary.ann@example.com":                 "",
		},
		"inbox:42":         {"42": "erased", "order 42": ""},
		"push:a1b2c3d4:e5": {"token a1b2c3d4:e5 is gone": "token erased is gone", "a1b2c3d4:e56": ""},
		"*100*1234#":       {"*100*1234#": "erased", "1001234": ""},
		"10086":            {"10086": "erased", "100861": ""},
	} {
		finder := Of(address)
		for text, want := range texts {
			assert.Equal(t, want != "", finder.In(text), text)
			if want == "" {
				want = text
			}
			assert.Equal(t, want, finder.Strike(text))
		}
	}
}
