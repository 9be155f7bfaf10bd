package browser

import "github.com/chromedp/chromedp"

// Saved runs press, and returns the name and the text of the file that the page would then have saved.
func (b *Tab) Saved(press func()) (name, text string) {
	b.t.Helper()
	b.Do(chromedp.Evaluate[chromedp.Void](`{
		delete document.body.dataset.saved;
		URL.createObjectURL = (file) => void file.text().then((text) => { document.body.dataset.saved = text; });
		HTMLAnchorElement.prototype.click = function () {
			if (this.download) document.body.dataset.name = this.download;
			else HTMLElement.prototype.click.call(this);
		};
	}`))
	press()
	b.See("//body[@data-saved]")
	return Evaluate[string](b, "document.body.dataset.name"), Evaluate[string](b, "document.body.dataset.saved")
}
