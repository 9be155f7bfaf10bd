// Package console is the operators' pages: plain ES modules and CSS that call the admin API.
package console

import (
	"embed"
	"io/fs"
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/web/ui"
)

//go:embed assets
var embedded embed.FS

// Handler serves the page at its root, and the files that the page loads from /console/.
func Handler() http.Handler {
	assets, _ := fs.Sub(embedded, "assets") // The name is valid.
	return http.FileServerFS(ui.Over(assets))
}
