// Package browser drives Chromium as a person would, for the tests of the console and the portal.
package browser

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

// Patience is how long a test waits for anything.
const Patience = 45 * time.Second

// sharedChromium is one process for all the tests, as it is slow to start.
type sharedChromium struct {
	once  sync.Once
	first context.Context
	quit  context.CancelFunc
	err   error
}

var chromium sharedChromium

// newTab opens a window, since a tab behind another is hidden and so is not drawn again.
func (c *sharedChromium) newTab(t testing.TB) (context.Context, context.CancelFunc) {
	path := testenv.Program(t, "chromium")
	c.once.Do(func() {
		// chromedp adds --no-sandbox for root alone.
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("accept-lang", "en"), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
		var program context.Context
		program, c.quit = chromedp.NewExecAllocator(context.Background(), options...)
		c.first, _ = chromedp.NewContext(program)
		c.err = chromedp.Do(c.first)
	})
	require.NoError(t, c.err)
	return chromedp.NewContext(c.first, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true))
}

// Close ends Chromium. TestMain calls it.
func Close() {
	if chromium.quit != nil {
		chromium.quit()
	}
}

// Tab is a tab of Chromium.
type Tab struct {
	t       testing.TB
	Context context.Context
	Origin  string
}

// New opens a tab that fails the test if a page logs an error or asks another origin for anything.
func New(t testing.TB, origin string) *Tab {
	tab, closeTab := chromium.newTab(t)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		watching.Wait()
	})
	require.NoError(t, chromedp.Do(tab, chromedp.EmulateViewport(1280, 900)))

	messages, requests := chromedp.Console(tab), chromedp.Events(tab, network.RequestWillBeSent)
	watching.Go(func() {
		for m := range messages {
			// Chromium logs every refused call, though the page deals with it.
			if (m.IsException() || m.Type == chromedp.ConsoleError) && !strings.Contains(m.Text, "Failed to load resource") {
				t.Errorf("%s:%d: %s", m.URL, m.Line, m)
			}
		}
	})
	watching.Go(func() {
		for sent, err := range requests {
			// Chromium's date picker has its icon in a data URL.
			if err == nil && !strings.HasPrefix(sent.Request.URL, "data:") {
				assert.True(t, strings.HasPrefix(strings.TrimPrefix(sent.Request.URL, "blob:"), origin), sent.Request.URL)
			}
		}
	})
	return &Tab{t, tab, origin}
}

// Do runs steps, which must succeed.
func (b *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.Context, Patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%v; the page says:\n%s", err, b.Text())
	}
}

// Evaluate gives the value of a JavaScript expression.
func Evaluate[T any](b *Tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.Context, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

// Text is all that the page says.
func (b *Tab) Text() string {
	b.t.Helper()
	return Evaluate[string](b, "document.body.innerText")
}

// Count says how many elements an XPath gives.
func (b *Tab) Count(xpath string) int {
	b.t.Helper()
	return Evaluate[int](b, fmt.Sprintf("document.evaluate(%q, document).numberValue", "count("+xpath+")"))
}

// Find selects the first element that an XPath gives. A path is easier than CSS to aim at text.
func Find(xpath string) chromedp.JSPath {
	return chromedp.JSPath(fmt.Sprintf("document.evaluate(%q, document).iterateNext()", xpath))
}

// See waits until an element is visible.
func (b *Tab) See(xpath string) {
	b.t.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(50 * time.Millisecond) {
		// A page that is loading gives an error, and is asked again.
		if seen, _ := chromedp.Run(b.Context, chromedp.Evaluate[bool](string(Find(xpath))+"?.checkVisibility() ?? false")); seen {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s never appeared; the page says:\n%s", xpath, b.Text())
		}
	}
}

// Point is a place in the window.
type Point struct{ X, Y float64 }

// Aim scrolls to an element, and gives the middle of its first line.
func (b *Tab) Aim(xpath string) Point {
	b.t.Helper()
	b.See(xpath)
	return Evaluate[Point](b, `(() => {
		const element = `+string(Find(xpath))+`;
		element.scrollIntoView({block: 'nearest'});
		const box = element.getClientRects()[0];
		return {X: box.x + box.width / 2, Y: box.y + box.height / 2};
	})()`)
}

// Press clicks at a point. nth is 2 for the second click of a double click.
func (b *Tab) Press(at Point, nth int) {
	b.t.Helper()
	b.Do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(nth)))
}

// Click moves to an element as a person does, from somewhere else.
func (b *Tab) Click(xpath string) {
	b.t.Helper()
	at := b.Aim(xpath)
	b.Do(chromedp.MouseEvent("mouseMoved", 0, 0))
	b.Press(at, 1)
}

// Fill sets a field as a paste or a date picker does, and does not press Enter.
func (b *Tab) Fill(xpath, value string) {
	b.t.Helper()
	b.See(xpath)
	b.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(
		"{ const field = %s; field.value = %q; field.dispatchEvent(new Event('change', {bubbles: true})); }", Find(xpath), value)))
}

// Visit goes to a page by its URL's fragment.
func (b *Tab) Visit(fragment string) {
	b.t.Helper()
	b.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("location.hash = %q", fragment)))
	page, _, _ := strings.Cut(fragment, "?")
	b.See("//*[@id='" + page + "']/*")
}

// Enter replaces what a field holds, and presses Enter.
func (b *Tab) Enter(xpath, text string) {
	b.t.Helper()
	field := Find(xpath)
	b.See(xpath)
	b.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("%s.focus(); %[1]s.select()", field)), chromedp.KeyEvent(text+"\r"))
}

// Open goes to a page by the menu, and waits for it to be drawn.
func (b *Tab) Open(page string) {
	b.t.Helper()
	b.Click("//nav/a[@href='#" + page + "']")
	b.See("//*[@id='" + page + "']/*")
}

// SignIn gives a token or a key, and waits for the first page.
func (b *Tab) SignIn(token string) {
	b.t.Helper()
	b.Enter("//input[@name='token']", token)
	b.See("//main//h1")
}
