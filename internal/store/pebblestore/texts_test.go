package pebblestore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// filesWith lists the files of the folder "data" that hold the start, the middle or the end of a text.
func filesWith(t *testing.T, fs vfs.FS, text string) (holders []string) {
	const piece = 16
	names, err := fs.List("data")
	require.NoError(t, err)
	for _, name := range names {
		file, err := fs.Open("data/" + name)
		require.NoError(t, err)
		data, err := io.ReadAll(file)
		require.NoError(t, errors.Join(err, file.Close()))
		for _, at := range []int{0, len(text) / 2, len(text) - piece} {
			if bytes.Contains(data, []byte(text[at:at+piece])) {
				holders = append(holders, name)
				break
			}
		}
	}
	return holders
}

func ephemeral(id protocol.ID, text string) *store.Change {
	c := created(id, inFlight, text)
	c.Message.Ephemeral = true
	return c
}

func dropText(t *testing.T, s *Store, id protocol.ID) {
	c := moved(record(t, s, id), archived)
	c.Message.TextDropped = true
	commit(t, s, c)
}

func sweepTexts(t *testing.T, s *Store) {
	require.NoError(t, s.Sweep(t.Context(), time.Now(), time.Time{}))
	synctest.Wait()
}

// erasure does what must clear a folder of dropped texts, and returns its disk.
type erasure func(*testing.T, *Store, *vfs.MemFS) *vfs.MemFS

func TestADroppedTextIsInNoFile(t *testing.T) {
	for name, erase := range map[string]erasure{
		"sweep": func(t *testing.T, s *Store, fs *vfs.MemFS) *vfs.MemFS {
			sweepTexts(t, s)
			return fs
		},
		"close": func(t *testing.T, s *Store, fs *vfs.MemFS) *vfs.MemFS {
			require.NoError(t, s.Close())
			return fs
		},
		"crash and sweep": func(t *testing.T, _ *Store, fs *vfs.MemFS) *vfs.MemFS {
			crashed := fs.CrashClone(vfs.CrashCloneCfg{})
			sweepTexts(t, open(t, "data", crashed))
			return crashed
		},
	} {
		// Pebble keeps large values in files of their own. Traffic moves a text from the log to the tables.
		for _, size := range []int{40, 3000} {
			for _, traffic := range []int{0, 15, 250} {
				t.Run(fmt.Sprintf("%s/%d bytes/%d rounds", name, size, traffic), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) { erase.check(t, size, traffic) })
				})
			}
		}
	}
}

func (erase erasure) check(t *testing.T, size, traffic int) {
	const droppedID, keptID = 1 << 40, 1<<40 + 1
	fs, dropped, kept := smallDisk(), noise(-1, size), noise(-2, 4*size)
	s := open(t, "data", fs)
	commit(t, s, ephemeral(droppedID, dropped), ephemeral(keptID, kept))
	for n := range traffic {
		require.NoError(t, accept(t, s, n))
	}
	synctest.Wait()
	require.NotEmpty(t, filesWith(t, fs, dropped))
	dropText(t, s, droppedID)

	fs = erase(t, s, fs)
	require.Empty(t, filesWith(t, fs, dropped))
	s = open(t, "data", fs.CrashClone(vfs.CrashCloneCfg{}))
	require.Empty(t, record(t, s, droppedID).Message.Content.Body)
	require.Equal(t, kept, record(t, s, keptID).Message.Content.Body)
	require.Equal(t, traffic, rounds(t, s))
}

func TestABackupOpensThoughTextsAreErasedMeanwhile(t *testing.T) {
	fs := smallDisk()
	s := open(t, "data", fs)
	for n := range 30 {
		id, backup := protocol.ID(1<<40+n), fmt.Sprint("backup", n)
		commit(t, s, ephemeral(id, "your code is 123456"))
		dropText(t, s, id)
		require.NoError(t, accept(t, s, n))
		done := make(chan error)
		go func() { done <- s.Backup(backup) }()
		require.NoError(t, errors.Join(s.Sweep(t.Context(), time.Now(), time.Time{}), <-done))

		restored := open(t, backup, fs)
		require.Equal(t, n+1, rounds(t, restored))
		require.True(t, record(t, restored, id).Message.TextDropped)
		require.NoError(t, restored.Close())
	}
}
