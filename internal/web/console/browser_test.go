package console_test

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

const patience = 45 * time.Second

// sharedChromium is one process for all the tests, as it is slow to start.
type sharedChromium struct {
	once  sync.Once
	first context.Context
	quit  context.CancelFunc
	err   error
}

var chromium sharedChromium

// newTab opens a window, since a tab behind another is hidden and so is not drawn again.
func (c *sharedChromium) newTab(t *testing.T) (context.Context, context.CancelFunc) {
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

func (c *sharedChromium) close() {
	if c.quit != nil {
		c.quit()
	}
}

// browser is a tab of Chromium.
type browser struct {
	t      *testing.T
	tab    context.Context
	origin string
}

// newBrowser fails the test if a page logs an error or asks another origin for anything.
func newBrowser(t *testing.T, origin string) *browser {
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
	return &browser{t, tab, origin}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%v; the page says:\n%s", err, b.text())
	}
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

func (b *browser) text() string {
	b.t.Helper()
	return evaluate[string](b, "document.body.innerText")
}

func (b *browser) count(xpath string) int {
	b.t.Helper()
	return evaluate[int](b, fmt.Sprintf("document.evaluate(%q, document).numberValue", "count("+xpath+")"))
}

// find selects the first element that an XPath gives. A path is easier than CSS to aim at text.
func find(xpath string) chromedp.JSPath {
	return chromedp.JSPath(fmt.Sprintf("document.evaluate(%q, document).iterateNext()", xpath))
}

func (b *browser) see(xpath string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		// A page that is loading gives an error, and is asked again.
		if seen, _ := chromedp.Run(b.tab, chromedp.Evaluate[bool](string(find(xpath))+"?.checkVisibility() ?? false")); seen {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s never appeared; the page says:\n%s", xpath, b.text())
		}
	}
}

type point struct{ X, Y float64 }

// aim scrolls to an element, and gives the middle of its first line.
func (b *browser) aim(xpath string) point {
	b.t.Helper()
	b.see(xpath)
	return evaluate[point](b, `(() => {
		const element = `+string(find(xpath))+`;
		element.scrollIntoView({block: 'nearest'});
		const box = element.getClientRects()[0];
		return {X: box.x + box.width / 2, Y: box.y + box.height / 2};
	})()`)
}

// press clicks at a point. nth is 2 for the second click of a double click.
func (b *browser) press(at point, nth int) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(nth)))
}

// click moves to an element as a person does, from somewhere else.
func (b *browser) click(xpath string) {
	b.t.Helper()
	at := b.aim(xpath)
	b.do(chromedp.MouseEvent("mouseMoved", 0, 0))
	b.press(at, 1)
}

// fill sets a field as a paste or a date picker does, and does not press Enter.
func (b *browser) fill(xpath, value string) {
	b.t.Helper()
	b.see(xpath)
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(
		"{ const field = %s; field.value = %q; field.dispatchEvent(new Event('change', {bubbles: true})); }", find(xpath), value)))
}

// visit goes to a page by its URL's fragment.
func (b *browser) visit(fragment string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("location.hash = %q", fragment)))
	page, _, _ := strings.Cut(fragment, "?")
	b.see("//*[@id='" + page + "']/*")
}

// enter replaces what a field holds, and presses Enter.
func (b *browser) enter(xpath, text string) {
	b.t.Helper()
	field := find(xpath)
	b.see(xpath)
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("%s.focus(); %[1]s.select()", field)), chromedp.KeyEvent(text+"\r"))
}

// open goes to a page by the menu, and waits for it to be drawn.
func (b *browser) open(page string) {
	b.t.Helper()
	b.click("//nav/a[@href='#" + page + "']")
	b.see("//*[@id='" + page + "']/*")
}

func (b *browser) signIn(token string) {
	b.t.Helper()
	b.enter("//input[@name='token']", token)
	b.see("//main//h1")
}
