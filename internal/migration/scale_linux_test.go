package migration_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/testkit"
)

var measured = flag.Int("messages", 0, "measure the migration of so many messages")

// Half the messages are history, a quarter await receipts and a quarter are queued.
func TestTheCostOfAMigration(t *testing.T) {
	if *measured == 0 {
		t.Skip("this is a measurement: give it -messages")
	}
	t.Run("folder", func(t *testing.T) { measure(newWorld(t, "")) })
	t.Run("database", func(t *testing.T) { measure(newWorld(t, testenv.Database(t, testenv.Postgres(t)))) })
}

func measure(w *world) {
	const perRequest = 1000
	t, program := w.t, testenv.Binary(w.t)
	w.slow.Down()
	w.main.OnSubmit(answerByText)
	p := w.serve(releasedProgram(t))
	for first := 0; first < *measured; first += perRequest {
		kind := [...]string{"history", "await", "history", "queued"}[first/perRequest%4]
		messages := make([]string, perRequest)
		for i := range messages {
			messages[i] = fmt.Sprintf(`{"to": "%s%07d", "text": "%s: your order %d has been sent, and will come tomorrow"}`, manyPerKind[kind], first+i, kind, (first+i)*7919)
		}
		w.send("bulk", `"messages": [`+strings.Join(messages, ",")+"]")
	}
	testkit.Eventually(t, 10*time.Minute, "the submits", func() bool { return w.main.Counts().Accepted >= int64(*measured/4*3) })
	p.Stop(syscall.SIGTERM)
	w.main.Down()

	before, started := folderSize(w.dataDir), time.Now()
	largest := before
	for p = w.run(program, w.settings, "serve"); !strings.Contains(output(p), finishedLine); time.Sleep(50 * time.Millisecond) {
		_, ended := p.ExitCode()
		require.False(t, ended, output(p))
		largest = max(largest, folderSize(w.dataDir))
	}
	took := time.Since(started)
	usage, err := p.Usage()
	require.NoError(t, err)
	w.awaitReady(p, w.admin)
	t.Logf("%s\n%s, %s of the node's CPU, %d MB of memory; the folder had %d MB, then at most %d MB, and has %d MB",
		output(p), took, usage.CPU, usage.Peak/1e6, before/1e6, largest/1e6, folderSize(w.dataDir)/1e6)
}

func folderSize(dir string) (size int64) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}
