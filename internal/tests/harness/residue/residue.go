// Package residue reads a store's files as someone would who had a copy of the disk.
package residue

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/block"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
)

// Files are the contents of files, by name, with what is compressed in them unpacked.
type Files map[string][]byte

// With names the files that have a text. For digits, it also looks for them packed, two to a byte or as one integer.
func (f Files) With(text string) (names []string) {
	forms := [][]byte{[]byte(text)}
	if digits := strings.TrimPrefix(text, "+"); phone.IsDigits(digits) {
		forms[0] = []byte(digits[max(0, len(digits)-10):])
		var packed, swapped []byte
		for i := 0; i+1 < len(digits); i += 2 {
			high, low := digits[i]-'0', digits[i+1]-'0'
			packed, swapped = append(packed, high<<4|low), append(swapped, low<<4|high)
		}
		key := phone.Key("+" + digits)
		forms = append(forms, packed, swapped, binary.BigEndian.AppendUint64(nil, key), binary.LittleEndian.AppendUint64(nil, key))
	}
	for name, data := range f {
		if slices.ContainsFunc(forms, func(form []byte) bool { return bytes.Contains(data, form) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// OfPebble reads every file of an embedded store's folder, whether it is in use or not.
func OfPebble(t testing.TB, disk vfs.FS, dir string) Files {
	t.Helper()
	names, err := disk.List(dir)
	require.NoError(t, err)
	files := Files{}
	for _, name := range names {
		data, err := pebblefiles.Folder{FS: disk, Dir: dir}.Read(name)
		require.NoError(t, err)
		if files[name] = data; pebblefiles.IsBlob(name) {
			files[name] = unpackBlob(t, data)
		} else if pebblefiles.IsData(name) {
			files[name] = unpackTable(t, data)
		}
	}
	return files
}

func appendBlock(t testing.TB, dst, file []byte, h block.Handle) []byte {
	packed, compression := file[h.Offset:][:h.Length], block.CompressionIndicator(file[h.Offset+h.Length])
	if h.Length == 0 || compression == block.NoCompressionIndicator {
		return dst
	}
	size, err := block.DecompressedLen(compression, packed)
	require.NoError(t, err)
	unpacked := make([]byte, size)
	require.NoError(t, block.DecompressInto(compression, packed, unpacked))
	return append(dst, unpacked...)
}

// unpackTable adds each key whole, even a deletion's, since a block has only how it differs from its neighbours.
func unpackTable(t testing.TB, file []byte) []byte {
	table, err := pebblefiles.OpenTable(file)
	require.NoError(t, err)
	layout, err := table.Layout()
	require.NoError(t, err)
	all, handles := slices.Clone(file), slices.Concat(layout.Index, layout.ValueBlock, []block.Handle{layout.RangeDel, layout.RangeKey})
	for _, data := range layout.Data {
		handles = append(handles, data.Handle)
	}
	for _, handle := range handles {
		all = appendBlock(t, all, file, handle)
	}
	keys, err := table.NewIter(sstable.NoTransforms, nil, nil, sstable.DebugHandlesBlobContext)
	require.NoError(t, err)
	for pair := keys.First(); pair != nil; pair = keys.Next() {
		all = append(all, pair.K.UserKey...)
	}
	require.NoError(t, errors.Join(keys.Close(), table.Close()))
	return all
}

func unpackBlob(t testing.TB, file []byte) []byte {
	handles, err := pebblefiles.BlobBlocks(file)
	require.NoError(t, err)
	all := slices.Clone(file)
	for _, handle := range handles {
		all = appendBlock(t, all, file, handle)
	}
	return all
}

// OfPostgres has the server gather statistics and write its pages, and reads all the files of one
// database. It cannot see into a value of over 2 KB that the server has compressed.
func OfPostgres(t testing.TB, url string) Files {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(context.Background())
	for _, sql := range []string{"ANALYZE", "CHECKPOINT"} {
		_, err = conn.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	var dir string
	require.NoError(t, conn.QueryRow(t.Context(),
		`SELECT current_setting('data_directory') || '/base/' || oid FROM pg_database WHERE datname = current_database()`).Scan(&dir))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := Files{}
	for _, entry := range entries {
		var name string
		require.NoError(t, conn.QueryRow(t.Context(),
			`SELECT concat_ws(' of ', $1::text, pg_filenode_relation(0, substring($1 FROM '^\d+')::oid))`, entry.Name()).Scan(&name))
		if files[name], err = os.ReadFile(filepath.Join(dir, entry.Name())); !errors.Is(err, fs.ErrNotExist) {
			require.NoError(t, err)
		}
	}
	return files
}
