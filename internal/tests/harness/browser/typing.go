package browser

import (
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// Paste replaces what a field holds as the keyboard does, with the events that a page listens for, and does not press Enter.
func (b *Tab) Paste(xpath, text string) {
	b.t.Helper()
	b.See(xpath)
	b.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("%s.focus(); %[1]s.select()", Find(xpath))))
	_, err := chromedp.Call(b.Context, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(b.t, err)
}

// Value is what a field holds, or the text of any other element.
func (b *Tab) Value(xpath string) string {
	b.t.Helper()
	b.See(xpath)
	return Evaluate[string](b, fmt.Sprintf("%s.value ?? %[1]s.textContent", Find(xpath)))
}
