package catalog

import (
	"time"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// Difference is how one of a successor's texts differs from that in force.
type Difference struct {
	// Field is "text", or one of a body, such as "bodies.email.subject".
	Field  string  `json:"field"`
	Pieces []Piece `json:"pieces"`
}

// Piece is a run of text that both versions have, or that one has.
type Piece struct {
	Text string `json:"text"`
	// Change is "added", "removed" or empty.
	Change string `json:"change,omitempty"`
}

var changeNames = map[diffmatchpatch.Operation]string{diffmatchpatch.DiffInsert: "added", diffmatchpatch.DiffDelete: "removed"}

// Compare fills in the successor's Differences, to be shown. Past the deadline they are still right, but coarser.
func (t *Template) Compare(deadline time.Time) {
	next := t.Successor
	if next == nil {
		return
	}
	compare := func(field, before, after string) {
		if before != after {
			next.Differences = append(next.Differences, Difference{field, piecesOf(before, after, deadline)})
		}
	}
	compare("text", t.Text, next.Text)
	for _, in := range medium.All() {
		before, after, prefix := t.Bodies[in], next.Bodies[in], "bodies."+in.String()
		compare(prefix+".subject", before.Subject, after.Subject)
		compare(prefix+".text", before.Text, after.Text)
		compare(prefix+".html", before.HTML, after.HTML)
		compare(prefix+".url", before.URL, after.URL)
		compare(prefix+".language", before.Language, after.Language)
	}
}

func piecesOf(before, after string, deadline time.Time) (pieces []Piece) {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = max(time.Until(deadline), time.Nanosecond) // To the library, 0 is no limit.
	for _, diff := range differ.DiffCleanupSemantic(differ.DiffMain(before, after, false)) {
		pieces = append(pieces, Piece{diff.Text, changeNames[diff.Type]})
	}
	return pieces
}
