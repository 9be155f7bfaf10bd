package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/testkit"
)

var damageSeed = flag.Uint64("damage-seed", 1, "where the store's files are damaged")

// folderFiles is a folder's contents, by name.
type folderFiles map[string][]byte

func readFolder(t *testing.T, disk vfs.FS, dir string) folderFiles {
	names, err := disk.List(dir)
	require.NoError(t, err)
	all := folderFiles{}
	for _, name := range names {
		all[name], err = pebblefiles.Folder{FS: disk, Dir: dir}.Read(name)
		require.NoError(t, err)
	}
	return all
}

// damaged returns a disk whose store has these files, with one of them removed, cut, or given a wrong bit or byte.
func (f folderFiles) damaged(t *testing.T, name, how string, random *rand.Rand) *vfs.MemFS {
	files := maps.Clone(f)
	switch data := slices.Clone(f[name]); how {
	case "removed":
		delete(files, name)
	case "cut":
		files[name] = data[:random.IntN(len(data))]
	case "flipped":
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		files[name] = data
	case "overwritten":
		// Unlike one bit, this cannot be corrected.
		data[random.IntN(len(data))] ^= 0xff
		files[name] = data
	}
	disk := vfs.NewMem()
	folder := pebblefiles.Folder{FS: disk, Dir: nodetest.DataDir}
	require.NoError(t, folder.Make())
	for name, data := range files {
		require.NoError(t, folder.Write(name, data))
	}
	return disk
}

// troubleDetails returns the overview's troubles by code.
func (w *world) troubleDetails() map[string]string {
	var overview struct {
		Troubles []struct{ Code, Detail string }
	}
	require.NoError(w.t, json.Unmarshal(w.Admin(http.MethodGet, "/admin/overview", "").Body, &overview))
	details := map[string]string{}
	for _, each := range overview.Troubles {
		details[each.Code] = each.Detail
	}
	return details
}

const queuedBeforeDamage = 60

// storesWithAQueue has history, and a queue that lies partly in tables and partly in the log.
func (w *world) storesWithAQueue() (backup, stopped folderFiles) {
	w.sendAs(bank, draft{To: phones(1000, 20), Text: "history"})
	w.events("bank", 20)
	w.smsc.Down()
	testkit.Advance(time.Minute)
	for first := 0; first < queuedBeforeDamage; first += queuedBeforeDamage / 2 {
		w.Restart()
		w.sendAs(shop, draft{To: phones(first, queuedBeforeDamage/2), Text: "queued"})
	}
	require.NoError(w.t, w.Faults.Store.(*pebblestore.Store).Backup("backup"))
	disk := w.StopWithDisk()
	require.NoError(w.t, w.smsc.Up())
	return readFolder(w.t, disk, "backup"), readFolder(w.t, disk, nodetest.DataDir)
}

func TestDamageToAnyFileIsRefusedByNameOrShownWhileTheRestFlows(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		backup, stopped := w.storesWithAQueue()
		random, outcomes := rand.New(rand.NewPCG(*damageSeed, 0)), map[string]int{}
		for _, files := range []folderFiles{backup, stopped} {
			for _, name := range slices.Sorted(maps.Keys(files)) {
				for _, how := range []string{"removed", "cut", "flipped", "overwritten"} {
					if how == "removed" || len(files[name]) > 0 {
						t.Log(name, how)
						outcomes[w.startDamaged(files.damaged(t, name, how, random), name)]++
					}
				}
			}
		}
		t.Log(outcomes)
		require.Len(t, outcomes, 3, "each outcome occurs")
	})
}

func (w *world) startDamaged(disk *vfs.MemFS, name string) (outcome string) {
	t, before, submits, logged := w.t, readFolder(w.t, disk, nodetest.DataDir), len(w.smsc.Submits()), len(w.Log())
	if err := w.RestartOn(disk); err != nil {
		require.ErrorContains(t, err, name)
		require.Equal(t, before, readFolder(t, disk, nodetest.DataDir))
		return "refused"
	}
	defer w.StopWithDisk()
	testkit.Advance(30 * time.Second)
	var reached []string
	for _, part := range w.smsc.Submits()[submits:] {
		reached = append(reached, string(part.To[0]))
	}
	require.Subset(t, phones(0, queuedBeforeDamage), reached)
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(reached))), len(reached), "none is sent twice")
	w.becomes(w.send("afterwards"), "delivered")
	search := w.API(bank.key, http.MethodGet, "/v1/messages", "")
	require.Equal(t, http.StatusOK, search.Status, "%s", search.Body)
	require.Zero(t, w.metric("queue_depth", `kind="send"`))

	troubles := w.troubleDetails()
	if _, shown := troubles["store_damaged"]; !shown {
		require.Len(t, reached, queuedBeforeDamage)
		return "all delivered"
	}
	require.Contains(t, troubles["store_damaged"], name)
	require.Contains(t, w.Log()[logged:], fmt.Sprintf(`"where":%q`, name))
	require.Positive(t, w.metric("store_damaged_places"))
	_, gaveUp := troubles["records_given_up"]
	require.Equal(t, gaveUp, w.metric("store_records_given_up") > 0)
	if len(reached) < queuedBeforeDamage {
		require.True(t, gaveUp || strings.Contains(troubles["store_damaged"], "messages or their history"), troubles)
	}
	return "a trouble"
}

func TestMessagesThatDamageCostsAreCountedAndTheTroubleOutlastsARestart(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.smsc.Down()
		w.sendAs(shop, draft{To: phones(0, queuedBeforeDamage), Text: "queued"})
		w.Restart()
		disk := w.StopWithDisk()
		// The only values large enough for a file of their own are the messages' bodies.
		files := readFolder(t, disk, nodetest.DataDir)
		bodies := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return !pebblefiles.IsBlob(name) })[0]
		copy(files[bodies][10:], "overwritten")
		require.NoError(t, pebblefiles.Folder{FS: disk, Dir: nodetest.DataDir}.Write(bodies, files[bodies]))
		require.NoError(t, w.smsc.Up())
		require.NoError(t, w.RestartOn(disk))
		testkit.Advance(time.Minute)

		lost := queuedBeforeDamage - len(w.smsc.Submits())
		require.Positive(t, lost)
		w.becomes(w.send("afterwards"), "delivered")
		for range 2 {
			require.EqualValues(t, lost, w.metric("store_records_given_up"))
			require.Contains(t, w.troubleDetails(), "records_given_up")
			require.Contains(t, w.troubleDetails()["store_damaged"], bodies)
			w.Restart()
		}
	})
}
