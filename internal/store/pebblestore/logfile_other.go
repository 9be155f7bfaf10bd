//go:build !linux

package pebblestore

import "github.com/cockroachdb/pebble/v2/vfs"

func bypassCache(vfs.File) {}
