package lifecycle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// TestTranscripts runs testdata/*.txt. A line is a command of world.do, and "->" with
// all that it leads to; with no arrow, the outcome is not looked at. Parts count from 1,
// and times from the command. A file's "show" line adds money, facts or texts to outcomes.
func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			w, shown := newWorld(t), ""
			for i, line := range strings.Split(string(text), "\n") {
				command, want, checked := strings.Cut(line, "->")
				if strings.HasPrefix(line, "show ") {
					shown = line
				} else if line != "" && line[0] != '#' {
					if got := w.outcome(w.do(command), shown); checked && got != strings.TrimSpace(want) {
						t.Errorf("%s:%d: %s\nwant%s\ngot  %s", file, i+1, command, want, got)
					}
				}
			}
		})
	}
}

// outcome describes what the last command led to.
func (w *world) outcome(remark, shown string) string {
	e, m := &w.Effects, w.m
	if remark == "ignored" || remark == "too late" {
		require.Empty(w, e.Events)
		return remark
	}
	var notes []string
	note := func(happened bool, text string) {
		if happened {
			notes = append(notes, text)
		}
	}
	note(remark != "", remark)
	note(e.Sent, "sent")
	note(e.Ended, strings.TrimSuffix(fmt.Sprintf("ends %s (%s)", m.Status, m.Reason), " ()"))
	if strings.Contains(shown, "money") {
		note(e.BillableTries != 0, fmt.Sprintf("billable %+d", e.BillableTries))
		note(e.Charged != 0, "charged")
		note(e.Released > 0, "released")
	}
	note(strings.Contains(shown, "texts") && m.Ephemeral && !m.TextDropped, "text apart")
	note(strings.Contains(shown, "texts") && m.TextDropped, "text dropped")
	for _, fact := range e.Facts {
		note(strings.Contains(shown, "facts"), describeFact(fact))
	}
	for _, event := range e.Events {
		notes = append(notes, describeEvent(event))
	}
	note(m.Step > 0 && m.Done == 0, fmt.Sprint("step ", m.Step+1))
	note(w.place.Move != lifecycle.Stay || len(notes) == 0, w.describePlace())
	return strings.Join(notes, "; ")
}

func describeFact(f lifecycle.Fact) string {
	return f.Account + [...]string{
		lifecycle.PartAccepted: " took a part",
		lifecycle.PartReported: fmt.Sprintf(" reported %s after %s", f.Status, short(f.Latency)),
		lifecycle.AttemptEnded: " ended " + f.Status.String(),
	}[f.Kind]
}

func describeEvent(e *message.Event) string {
	words := []string{"tell", e.TenantID, [...]string{"final", "accepted", "progress", "reply", "correction"}[e.Kind]}
	if e.Kind != message.Reply {
		words = append(words, e.Report.State.String(), e.Report.Error)
	}
	if e.Channel != "" {
		words = append(words, "by", e.Channel, e.CarrierID)
	}
	if e.MaybeDuplicate {
		words = append(words, "marked")
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func (w *world) describePlace() string {
	words := [...]string{
		lifecycle.Stay: "in flight", lifecycle.Enqueue: "queue", lifecycle.Wait: "wait", lifecycle.Hold: "hold " + w.place.HoldName,
		lifecycle.SetAside: "set aside", lifecycle.Archive: "archive", lifecycle.Remove: "remove",
	}[w.place.Move]
	if w.place.SameAccount {
		words += " for " + w.m.Current().Account
	}
	if w.place.Wake != 0 {
		words += " " + short(w.place.Wake.Sub(w.Now))
	}
	return words
}

func short(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
