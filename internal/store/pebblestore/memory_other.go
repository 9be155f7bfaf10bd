//go:build !linux

package pebblestore

func preferHugePages([]byte) {}
