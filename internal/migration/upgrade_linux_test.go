package migration_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	begunLine    = "migrating the store from an earlier version"
	finishedLine = "the store has been migrated"
)

func TestAFolderIsUpgradedWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	x := w.fill()
	require.NotEmpty(t, filesWith(t, w.dataDir, endedCode))
	w.main.Down()
	log := w.killWhileMigrating()
	p := w.serve(testenv.Binary(t))
	// A kill may fall between any one step and its line, but there are more steps than kills.
	require.Regexp(t, `"step":"\d+ of \d+: [^"]+","done":\d+`, log+output(p))
	require.Empty(t, filesWith(t, w.dataDir, endedCode))
	w.check(x)

	p.Stop(syscall.SIGTERM)
	require.NotContains(t, output(w.serve(testenv.Binary(t))), begunLine)
}

func TestADatabaseIsUpgradedWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testenv.Database(t, testenv.Postgres(t)))
	w.withIndex = true
	x := w.fill()
	w.main.Down()
	w.killWhileMigrating()
	refused := w.run(releasedProgram(t), w.settings, "serve")
	require.Error(t, refused.Wait(t.Context()))
	require.Contains(t, output(refused), "upgrade Shortwire")

	w.serve(testenv.Binary(t))
	w.check(x)

	conn, err := pgx.Connect(t.Context(), w.postgres)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	var left int
	require.NoError(t, conn.QueryRow(t.Context(), `SELECT count(*) FROM pg_class WHERE relname LIKE 'released%'`).Scan(&left))
	require.Zero(t, left)
}

func TestAReleasedFolderIsCopiedWholeIntoPostgres(t *testing.T) {
	t.Parallel()
	database := testenv.Database(t, testenv.Postgres(t))
	w := newWorld(t, "")
	x := w.fill()
	w.main.Down()
	w.postgres = database
	copying := w.run(testenv.Binary(t), w.settings, "store", "copy")
	require.NoError(t, copying.Wait(t.Context()))
	require.Contains(t, output(copying), finishedLine)
	w.serve(testenv.Binary(t))
	w.check(x)
}

func filesWith(t *testing.T, dir, text string) (names []string) {
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, file := range files {
		// A running store may remove a file meanwhile.
		if data, _ := os.ReadFile(filepath.Join(dir, file.Name())); bytes.Contains(data, []byte(text)) {
			names = append(names, file.Name())
		}
	}
	return names
}

// killWhileMigrating starts and kills the program a few times, and returns what it logged.
func (w *world) killWhileMigrating() (log string) {
	random := rand.New(rand.NewPCG(14, 6))
	for range 4 {
		p := w.run(testenv.Binary(w.t), w.settings, "serve")
		var ready bool
		require.NoError(w.t, p.Await(w.t.Context(), "the migration", func() bool {
			ready = child.Listening(w.admin)
			return ready || strings.Contains(output(p), begunLine)
		}))
		time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond)
		p.Kill()
		if log += output(p); ready {
			break
		}
	}
	require.Contains(w.t, log, begunLine)
	return log
}

// check compares the running program's answers with the released one's, and then sees all the work to its end.
func (w *world) check(x *traffic) {
	for path, before := range x.seen {
		requireWithin(w.t, parse[any](w.t, before), parse[any](w.t, w.get(path)), path)
	}
	require.Contains(w.t, w.get("/admin/messages?carrier_id=bbbbbbbb"), x.ids["lingering"])
	require.Equal(w.t, x.ids["idempotent"], w.send("shop", idempotentRequest, "Idempotency-Key", "key 1"))
	require.Contains(w.t, w.post("shop /v1/messages", "{"+onceRequest+"}"), "already_sent")
	w.send("bulk", `"to": "+8613810000007", "text": "the second in an hour"`)
	require.Contains(w.t, w.post("bulk /v1/messages", `{"to": "+8613810000007", "text": "the third"}`), "per_phone_limit")

	w.main.OnSubmit(nil)
	w.webhook.OnCall(nil)
	require.NoError(w.t, w.main.Up())
	require.NoError(w.t, w.slow.Up())
	w.checkSending(x)
	w.checkReceipts(x)
	w.checkBound(x)
	w.checkEvents(x)
	w.checkUsage()

	// The hold ends when its own account takes a message again.
	w.strict.OnSubmit(nil)
	require.NoError(w.t, w.strict.Up())
	w.awaitStatus(x.ids["banned"], "delivered")
	w.await("/admin/holds", `"items":[]`)
}

func (w *world) checkSending(x *traffic) {
	t := w.t
	w.eventually("the queued messages", func() bool { return w.slow.Counts().Accepted == many+1 })
	require.Len(t, submits(w.slow, "queued"+sharedTail), many)
	require.Len(t, submits(w.slow, queuedCode), 1)

	w.awaitStatus(x.ids["in flight"], "delivered")
	require.Contains(t, w.get("/admin/messages/"+x.ids["in flight"]), `"possible_duplicate":true`)
	require.Len(t, submits(w.main, "silent"), 2)

	require.Empty(t, submits(w.main, "held"))
	w.post("shop /v1/campaigns/paused/resume", "")
	w.awaitStatus(x.ids["held"], "delivered")

	require.Empty(t, submits(w.main, "scheduled"))
	w.post("shop /v1/messages/"+x.ids["scheduled"]+"/cancel", "")
	w.awaitStatus(x.ids["scheduled"], "cancelled")
}

func (w *world) checkReceipts(x *traffic) {
	parts := slices.DeleteFunc(slices.Clone(w.main.Submits()), func(part testkit.Part) bool {
		return !strings.Contains(part.Text(), "await") && !strings.HasSuffix(part.Text(), " late")
	})
	for _, part := range parts {
		require.NoError(w.t, w.main.SendReceipt(part, testkit.Receipt{}))
	}
	for _, name := range []string{"awaiting", "one id for all parts", "second holder", "lingering"} {
		w.awaitStatus(x.ids[name], "delivered")
	}
	w.await("bulk /v1/campaigns/await", fmt.Sprintf(`"delivered":%d`, many))
	w.awaitStatus(x.ids["first holder"], "sent")
	w.awaitStatus(x.ids["holder before the lingering"], "sent")
	require.Len(w.t, submits(w.main, "reused"), 4, "nothing that a carrier had taken is sent again")
	require.Len(w.t, submits(w.main, "await"+sharedTail), many)
}

func (w *world) checkBound(x *traffic) {
	t, tenant := w.t, w.bind(smpp.Version34)
	_, err := tenant.Submit(x.secondHalf)
	require.NoError(t, err)
	require.NoError(t, w.main.SendReplyParts("up", x.halfReply[1:]...))
	w.awaitStatus(x.ids["half"], "delivered")
	require.Contains(t, w.get("/admin/messages/"+x.ids["half"]+"?reveal=true"), halfText)
	for _, id := range []string{x.ids["joined"], x.ids["joined part"], x.ids["half"], x.alias} {
		w.eventually("the receipt of "+id, func() bool {
			return slices.ContainsFunc(tenant.Receipts(), func(r testkit.Report) bool { return r.ID == id && r.State == protocol.Delivered })
		})
	}
	replies := tenant.ExpectReplies(t, 2)
	require.ElementsMatch(t, []string{"a reply that waits", halfReply}, []string{replies[0].Body, replies[1].Body})

	answer, err := w.bind(smpp.Version33).Query(x.alias, "10690002")
	require.NoError(t, err)
	require.Equal(t, protocol.Delivered, answer.Report.State)
}

func (w *world) checkEvents(x *traffic) {
	told := func(id string) bool {
		return slices.ContainsFunc(w.webhook.Calls(), func(c testkit.Call) bool { return c.Status == 200 && bytes.Contains(c.Body, []byte(id)) })
	}
	for _, name := range []string{"delivered", "undelivered", "awaiting"} {
		w.eventually("the event of "+name, func() bool { return told(x.ids[name]) })
	}
	require.False(w.t, told(x.ids["set aside"]))
	w.post("/admin/events/replay", `{"tenant": "shop"}`)
	w.eventually("the replayed event", func() bool { return told(x.ids["set aside"]) })
}

// checkUsage counts the tenant's messages, of which the last were only in the journal.
func (w *world) checkUsage() {
	messages := parse[struct{ Items []struct{ Status string } }](w.t, w.get("/admin/messages?tenant=shop&direction=outbound")).Items
	var accepted, delivered int
	for _, row := range parse[struct {
		Items []struct{ Accepted, Delivered int }
	}](w.t, w.get("shop /v1/usage")).Items {
		accepted, delivered = accepted+row.Accepted, delivered+row.Delivered
	}
	require.Len(w.t, messages, accepted)
	require.Len(w.t, slices.DeleteFunc(messages, func(m struct{ Status string }) bool { return m.Status != "delivered" }), delivered)
}
