package catalog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAValueIsNeverReadAsAVariable(t *testing.T) {
	pattern := compile(&Template{Text: "{a}{姓名} { } {a}"})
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
		{"ab{x}ba", "aba", false},
		{"Hello", "Hello", true},
		{"Hello", "Hello!", false},
		{"Code {c}", "Code " + strings.Repeat("字", MaxVariable), true},
		{"Code {c}", "Code " + strings.Repeat("x", MaxVariable+1), false},
	} {
		assert.Equal(t, c.want, compile(&Template{Text: c.template}).matches(c.text), c)
	}
}
