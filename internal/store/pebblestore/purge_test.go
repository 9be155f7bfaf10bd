package pebblestore

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/residue"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The person's messages share pages and files with others', at every stage, and a fact's key is the only one of its table.
func TestAPurgeLeavesAnErasedNumberInNoKindOfFile(t *testing.T) {
	const number, secret = "+8613912345678", "your test result is positive"
	for _, crash := range []bool{false, true} {
		t.Run(fmt.Sprint("crash ", crash), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fs, accepted := smallDisk(), 0
				s := open(t, "data", fs)
				fact := store.LastWriter("10690001", number).Write(store.Conversation{Tenant: "acme"}, message.At(time.Now().Add(time.Hour)))
				var theirs []protocol.ID
				for i, place := range []store.Place{archived, inFlight, waitingUntil(message.Never), archived} {
					id := protocol.ID(1<<40 + i*1000)
					own := awaiting(created(id, waitingUntil(message.Never), secret), message.ReceiptKey(id))
					own.Message.To, own.Message.Attempts[0].Rewritten = number, &message.Rewritten{To: number[1:]}
					neighbour := created(id+1, archived, strings.Repeat("a page that goes to a file of values ", 50*i))
					require.NoError(t, store.Write(t.Context(), s, &store.Batch{Changes: []*store.Change{own, neighbour}, Entries: []store.EntryWrite{fact}}))
					commit(t, s, moved(record(t, s, id), place))
					for theirs = append(theirs, id); accepted < min(i+1, 3)*80; accepted++ {
						require.NoError(t, accept(t, s, accepted))
					}
					time.Sleep(gatherFor)
				}
				kinds := func(text string) (all []string) {
					synctest.Wait()
					for _, name := range residue.OfPebble(t, fs, "data").With(text) {
						all = append(all, strings.TrimRight(path.Ext(name), ".")+strings.TrimRight(strings.Split(name, ".")[0], "-0123456789"))
					}
					return slices.Compact(slices.Sorted(slices.Values(all)))
				}
				require.Equal(t, []string{".blob", ".log", ".sst", "MANIFEST"}, kinds(number))
				require.Subset(t, kinds(secret), []string{".blob", ".sst"})

				batch := store.Batch{Entries: []store.EntryWrite{{Entry: store.Entry{Key: fact.Key}, Delete: true}}}
				for _, id := range theirs {
					r := record(t, s, id)
					c := moved(r, r.Place)
					c.Message.Erase()
					c.BodyChanged, c.Redacts, batch.Changes = true, true, append(batch.Changes, c)
				}
				require.NoError(t, store.Write(t.Context(), s, &batch))
				if crash {
					fs = fs.CrashClone(vfs.CrashCloneCfg{})
					s = open(t, "data", fs)
				}
				sweepTexts(t, s)
				require.NotEmpty(t, kinds(number), "deleting is not enough")

				require.NoError(t, s.Purge(t.Context(), time.Now()))
				require.Empty(t, kinds(number))
				require.Empty(t, kinds(secret))
				s = open(t, "data", fs.CrashClone(vfs.CrashCloneCfg{}))
				for i, id := range theirs {
					require.True(t, record(t, s, id).Message.Erased)
					require.Len(t, record(t, s, id+1).Message.Content.Body, 37*50*i)
				}
				require.Equal(t, accepted, rounds(t, s))
			})
		})
	}
}
