// Package ui is what the console and the portal share: plain ES modules, CSS and strings.
package ui

import (
	"embed"
	"errors"
	"io/fs"
)

//go:embed assets
var embedded embed.FS

// Over gives a site's own files together with the shared ones, as one tree. The shared
// modules expect the site to have site.js, and a file in strings for each language.
func Over(own fs.FS) fs.FS {
	shared, _ := fs.Sub(embedded, "assets") // The name is valid.
	return overlay{own, shared}
}

type overlay struct{ own, shared fs.FS }

func (o overlay) Open(name string) (fs.File, error) {
	file, err := o.own.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return o.shared.Open(name)
	}
	return file, err
}
