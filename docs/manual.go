// Package docs lets the program quote the manual, so that a setting is explained in one place.
package docs

import "embed"

// Pages are those with tables of settings.
//
//go:embed configuration.md smpp.md cmpp.md sgip.md smgp.md suppliers.md media.md
var Pages embed.FS
