package catalog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// storedWithoutTypes reads a template in the form that it had before variables had types.
func storedWithoutTypes(t *testing.T, text, class string) *Pattern {
	_, names := SplitVariables(text)
	template, err := decode[Template](fmt.Appendf(nil, `{"text": %q, "class": %q, "variables": %s}`, text, class, encode(names)))
	require.NoError(t, err)
	return compile(template)
}

func TestATemplateStoredWithoutTypesTakesLinksUnlessItIsForCodes(t *testing.T) {
	assert.True(t, storedWithoutTypes(t, "See {it}", "transactional").matches("See it at https://example.com"))
	code := storedWithoutTypes(t, "Use {code} in {m} min", "otp")
	assert.True(t, code.matches("Use 123456 in 5 min"))
	assert.False(t, code.matches("Use 123456 in t.cn/a min"))
}

func TestLinksAreToldFromOtherDottedWords(t *testing.T) {
	for _, link := range []string{"http://a", "WWW.shop.example", "去shop.top看", "Shop.Com", "a.Li/x", "@shop.com/x", "10.0.0.1:80", "shop.com.now"} {
		assert.True(t, hasLink(link), link)
	}
	for _, plain := range []string{"12.50", "10:30", "Mr.Wang", "J.Smith", "ann.li@example.com", "10.0.0.1", "已发货。App查看", "a.pdf", "1.5kg/box"} {
		assert.False(t, hasLink(plain), plain)
	}
}

func TestAValueIsNeverReadAsAVariable(t *testing.T) {
	pattern := storedWithoutTypes(t, "{a}{姓名} { } {a}", "transactional")
	text, err := pattern.Render(map[string]string{"a": "{姓名}", "姓名": "李", "unused": "x"})
	require.NoError(t, err)
	assert.Equal(t, "{姓名}李 { } {姓名}", text)

	_, err = pattern.Render(map[string]string{"a": "x"})
	assert.ErrorContains(t, err, "姓名")
	_, err = pattern.Render(map[string]string{"a": strings.Repeat("x", MaxVariable+1), "姓名": ""})
	assert.ErrorContains(t, err, "101 characters")
}

func TestFreeTextMatchesOnlyWhatATemplateCouldMake(t *testing.T) {
	for _, c := range []struct {
		template, text string
		want           bool
	}{
		{"Code {c}, for {m} min", "Code 12, for 5 min", true},
		{"Code {c}, for {m} min", "Code 12, for 5 min. Buy now", false},
		{"Code {c}, for {m} min", "Code 12 min", false},
		{"{a}, {b}, {c}!", "x, y, z, w!", true},
		{"{a}, {b}", strings.Repeat("x", MaxVariable+1) + ", y", false},
		{strings.Repeat("{a},", 50), strings.Repeat(",", 6000), false},
		{"ab{x}ba", "aba", false},
		{"Hello", "Hello", true},
		{"Hello", "Hello!", false},
		{"Code {c}", "Code " + strings.Repeat("字", MaxVariable), true},
		{"Code {c}", "Code " + strings.Repeat("x", MaxVariable+1), false},
	} {
		assert.Equal(t, c.want, storedWithoutTypes(t, c.template, "transactional").matches(c.text), c)
	}
}

func (p *Pattern) matches(text string) bool {
	_, ok := p.read(text)
	return ok
}
