package config

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestWaysOfSavingGiveTheSameResult(t *testing.T) {
	crlf := strings.ReplaceAll(Starter, "\n", "\r\n")
	notepad, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	for _, text := range []string{crlf, "\ufeff" + Starter, notepad, "---\n" + Starter + "---\n"} {
		want, got := mustParse(t, Starter), mustParse(t, text)
		got.Source = want.Source
		assert.Equal(t, want, got)
	}
}

func TestSlipsAreNamed(t *testing.T) {
	for line, says := range map[string]string{
		"\tname: a":            "tab",
		"  name：a":             "full-width colon",
		"  name:a":             "no space after the colon",
		"  name: “a”":          "typographic quotes",
		"  name: a\u00a0":      "non-breaking",
		"  name:\u00a0a":       "non-breaking",
		"\u00a0\u00a0name: a":  "non-breaking",
		"  name: \xc4\xe3":     "not UTF-8",
		"  name: {a: ${NAME}}": "needs quotes",
	} {
		assert.Regexp(t, "line 2: .*"+says, faultsOf(t, "node:\n"+line+"\n  data_dir: d\n").Error())
	}
	assert.ErrorContains(t, faultsOf(t, "compliance: {forbidden_words: [赌博，彩票]}"), "full-width comma")
	assert.ErrorContains(t, faultsOf(t, "node: {}\n---\nlog: {}"), "line 2: a second document")
}
