package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// flipBit damages the first file that matches, but no hard link to it, and returns its name.
func (u user) flipBit(pattern string) string {
	paths, _ := filepath.Glob(filepath.Join(u.dir, pattern))
	require.NotEmpty(u.t, paths)
	data, err := os.ReadFile(paths[0])
	require.NoError(u.t, err)
	data[10] ^= 4
	draft := filepath.Join(u.dir, "flipped")
	require.NoError(u.t, os.WriteFile(draft, data, 0o600))
	require.NoError(u.t, os.Rename(draft, paths[0]))
	return filepath.Base(paths[0])
}

func TestADamagedBackupIsNamedAndItsRepairedCopyDelivers(t *testing.T) {
	t.Parallel()
	carrier := fickleCarrier(t)
	carrier.Down()
	g := serve(t, carrier.Address())
	sent := parse[view.Accepted](t, g.succeeds("send", "--json", "--to", phone, "--text", "2"))
	g.succeeds("store", "backup", "copy")
	g.fails("is in use", "store", "verify", "data")
	g.fails("is in use", "store", "repair", "data", "new")
	g.node.Kill()
	require.Equal(t, "data is a store that was not stopped cleanly.\nIt has 1 message, 1 of them unfinished.\nIt is sound.\n", g.succeeds("store", "verify", "data"))
	require.Contains(t, g.succeeds("store", "verify", "copy/"), "is a backup")
	g.fails("there is no store in .", "store", "verify", ".")
	g.fails("there is no store in absent", "store", "verify", "absent")

	name := g.flipBit("copy/MANIFEST-*")
	require.Contains(t, g.fails("copy is damaged", "store", "verify", "copy"), name+" does not match its checksum")
	report := parse[pebblestore.Report](t, g.fails("copy is damaged", "store", "verify", "copy", "--json"))
	require.Equal(t, name, report.Faults[0].File)
	g.fails("data exists already", "store", "repair", "copy", "data")
	require.NoError(t, os.RemoveAll(filepath.Join(g.dir, "data")))
	require.Contains(t, g.succeeds("store", "repair", "copy", "data"), "Nothing was given up.\nThe copy has 1 message")
	g.fails("copy is damaged", "store", "verify", "copy")

	require.NoError(t, carrier.Up())
	g.start()
	m, err := g.api().Await(t.Context(), sent.ID)
	require.NoError(t, err)
	require.Equal(t, message.Delivered, m.Status)
	require.True(t, m.PossibleDuplicate, "the copy of a backup is a backup too")
}

func TestABackupOfADamagedStoreSaysSo(t *testing.T) {
	t.Parallel()
	g := serve(t, fickleCarrier(t).Address())
	g.succeeds("send", "--to", phone, "--text", "2")
	// A start moves the log into tables.
	g.node.Kill()
	g.start()
	name := g.flipBit("data/*.sst")

	// The node may find the damage before the first backup does, which then need not fail.
	_, stderr, _ := g.run("store", "backup", "first")
	require.Contains(t, stderr, name)
	_, stderr, status := g.run("store", "backup", "second")
	require.Zero(t, status, stderr)
	require.Contains(t, stderr, "Warning: the store has been damaged")
	require.Contains(t, g.succeeds("store", "verify", "second"), "already set aside:\n  "+name)
}

func TestAFolderThatWasCopiedToPostgreSQLIsNotRepaired(t *testing.T) {
	u := newUser(t)
	u.write("COPIED-TO-POSTGRESQL", "")
	u.fails("would send its queued messages twice", "store", "repair", ".", "new")
}
