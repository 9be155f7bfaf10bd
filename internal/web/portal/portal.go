// Package portal is the tenants' pages: plain ES modules and CSS that call the tenant API.
package portal

import (
	"cmp"
	"embed"
	"io/fs"
	"mime"
	"path"

	"github.com/shortwire-sms/shortwire/internal/web/ui"
)

//go:embed assets
var embedded embed.FS

// File returns the page when name is empty, or else a file that the page loads.
func File(name string) (body []byte, contentType string, found bool) {
	name = cmp.Or(name, "index.html")
	own, _ := fs.Sub(embedded, "assets") // The name is valid.
	body, err := fs.ReadFile(ui.Over(own), name)
	return body, mime.TypeByExtension(path.Ext(name)), err == nil
}
