package pebblestore

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
)

func TestALogHoldsWhatWasSyncedAndThenZeros(t *testing.T) {
	for name, fs := range map[string]vfs.FS{"disk": vfs.Default, "memory": vfs.NewMem()} {
		t.Run(name, func(t *testing.T) {
			dir, source := t.TempDir(), rand.NewChaCha8([32]byte{})
			require.NoError(t, fs.MkdirAll(dir, privateFolder))
			path := fs.PathJoin(dir, "log")
			file, err := fs.Create(path, logFiles)
			require.NoError(t, err)
			log, err := asLog(file, new(sync.Mutex))
			require.NoError(t, err)
			defer log.Close()

			var all []byte
			for _, size := range []int{1, diskBlock - 1, diskBlock, 0, 7, logBuffer - 7, 3*logBuffer + 5, 100, logLead} {
				data := make([]byte, size)
				_, _ = source.Read(data)
				all = append(all, data...)
				n, err := log.Write(data)
				require.NoError(t, errors.Join(err, log.SyncData()))
				require.Equal(t, size, n)

				reader, err := fs.Open(path)
				require.NoError(t, err)
				stored, err := io.ReadAll(reader)
				require.NoError(t, errors.Join(err, reader.Close()))
				rest, whole := bytes.CutPrefix(stored, all)
				require.True(t, whole, "after a write of %d", size)
				require.Empty(t, bytes.Trim(rest, "\x00"))
			}
		})
	}
}
