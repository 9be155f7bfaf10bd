package browser

import (
	"flag"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of every page")

// Overflowing lists what reaches past the window's edge or its own box.
func (b *Tab) Overflowing() []string {
	b.t.Helper()
	return Evaluate[[]string](b, `[...document.querySelectorAll('body, body *')].filter((element) =>
		element.checkVisibility() && !element.matches('svg *, input, select, textarea, progress') && (
			element.getBoundingClientRect().right > document.documentElement.clientWidth + 1 ||
			element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1)
	).slice(0, 5).map((element) => element.tagName + '.' + element.className + ' ' + element.textContent.slice(0, 40))`)
}

// SaveScreenshot saves a picture of the page, if the flag -screenshots names a folder.
func (b *Tab) SaveScreenshot(name string) {
	if *screenshots != "" {
		picture, err := chromedp.Run(b.Context, chromedp.FullScreenshot(100))
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}
