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

	"github.com/shortwire-sms/shortwire/internal/testenv"
)

const patience = 45 * time.Second

// browser is a tab of Chromium.
type browser struct {
	t      *testing.T
	tab    context.Context
	origin string
}

// newBrowser fails the test if a page logs an error or asks another origin for anything.
func newBrowser(t *testing.T, origin string) *browser {
	// chromedp adds --no-sandbox for root alone.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1400, 1000), chromedp.DisableGPU,
		chromedp.Flag("accept-lang", "en"), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	program, quit := chromedp.NewExecAllocator(context.Background(), options...)
	tab, closeTab := chromedp.NewContext(program)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		quit()
		watching.Wait()
	})
	require.NoError(t, chromedp.Do(tab))

	messages, requests := chromedp.Console(tab), chromedp.Events(tab, network.RequestWillBeSent)
	watching.Go(func() {
		for m := range messages {
			// A 401 is how the console learns that it must ask for a token.
			if (m.IsException() || m.Type == chromedp.ConsoleError) && !strings.Contains(m.Text, "401") {
				t.Errorf("%s:%d: %s", m.URL, m.Line, m)
			}
		}
	})
	watching.Go(func() {
		for sent, err := range requests {
			// Chromium's date picker has its icon in a data URL.
			if err == nil && !strings.HasPrefix(sent.Request.URL, "data:") {
				assert.True(t, strings.HasPrefix(sent.Request.URL, origin), sent.Request.URL)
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

func (b *browser) text() string {
	b.t.Helper()
	text, err := chromedp.Run(b.tab, chromedp.Evaluate[string]("document.body.innerText"))
	require.NoError(b.t, err)
	return text
}

// find selects the first element that an XPath gives. A path is easier than CSS to aim at text.
func find(xpath string) chromedp.JSPath {
	return chromedp.JSPath(fmt.Sprintf("document.evaluate(%q, document).iterateNext()", xpath))
}

func (b *browser) see(xpath string) {
	b.t.Helper()
	b.do(chromedp.WaitVisible(find(xpath)))
}

func (b *browser) click(xpath string) {
	b.t.Helper()
	b.do(chromedp.Click(find(xpath)))
}

// enter replaces what a field holds, and presses Enter.
func (b *browser) enter(xpath, text string) {
	b.t.Helper()
	field := find(xpath)
	b.do(chromedp.WaitVisible(field), chromedp.Evaluate[chromedp.Void](string(field)+".select()"), chromedp.SendKeys(field, text+"\r"))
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
	b.see("//nav/a")
}
