package admin_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/shortwire-sms/shortwire/testkit"
)

type listChange struct {
	Applied, Unchanged, Repeated int
	StillBlocked                 int `json:"still_blocked"`
	HeadingLines                 int `json:"heading_lines"`
	HiddenRows                   int `json:"hidden_rows"`
}

func (w *world) changeList(path, body string) listChange {
	w.t.Helper()
	return decode[listChange](w.t, w.do("POST /admin/lists/"+path, body))
}

func TestAListsCountsSayWhatChanged(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		assert.Equal(t, listChange{Applied: 1, Repeated: 1, HeadingLines: 1}, w.changeList("blocked/add", "complaints\n13800138000\n"+phone))
		added := items[struct{ Added time.Time }](w, "/admin/lists/blocked")[0]
		testkit.Advance(time.Minute)
		assert.Equal(t, listChange{Applied: 1, Unchanged: 1}, w.changeList("blocked/add", phone+"\n"+otherPhone))
		assert.Equal(t, added, items[struct{ Added time.Time }](w, "/admin/lists/blocked")[0])

		acts := w.audited()
		assert.Equal(t, listChange{Unchanged: 1, StillBlocked: 1}, w.changeList("blocked/remove?tenant=shop", phone))
		assert.Equal(t, listChange{Unchanged: 1}, w.changeList("opt-outs/remove?tenant=shop", phone))
		assert.Equal(t, acts, w.audited())
		type lookUp struct{ Listed, Everywhere bool }
		assert.Equal(t, lookUp{Everywhere: true}, get[lookUp](w, "/admin/lists/blocked?tenant=shop&number="+phone))

		w.changeList("blocked/add?tenant=bank", phone)
		assert.Equal(t, listChange{Applied: 2, StillBlocked: 1}, w.changeList("blocked/remove", phone+"\n"+otherPhone))

		assert.Equal(t, listChange{Applied: 1}, w.changeList("ported/add", phone+",unicom"))
		assert.Equal(t, listChange{Unchanged: 1}, w.changeList("ported/add", phone+",unicom"))
		assert.Equal(t, listChange{Applied: 1}, w.changeList("ported/add", phone+",telecom"))
	})
}

func TestASecondNumberOnALineIsABadLine(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		for _, between := range []string{",", ";", "\t", "|", " ", "，"} {
			answer := w.as("operator", "POST /admin/lists/blocked/add", "13800138054\n13800138055"+between+"13800138056\n")
			assert.Contains(t, refused(t, answer, http.StatusUnprocessableEntity, "bad_lines"), "line 2", between)
		}
		assert.Empty(t, w.listed("blocked"))
	})
}

func TestAWorkbooksSheetsAreOfferedAndItsHiddenRowsCounted(t *testing.T) {
	book := excelize.NewFile()
	_, err := book.NewSheet("March")
	require.NoError(t, err)
	require.NoError(t, book.SetSheetCol("Sheet1", "A1", &[]int{13700137000}))
	require.NoError(t, book.SetSheetCol("March", "A1", &[]int{13800138000, 13900139000}))
	require.NoError(t, book.SetRowVisible("March", 2, false))
	xlsx, err := book.WriteToBuffer()
	require.NoError(t, err)

	story(t, func(t *testing.T, w *world) {
		answer := w.as("operator", "POST /admin/lists/blocked/add", xlsx.String())
		assert.Equal(t, []string{"Sheet1", "March"}, decode[struct{ Sheets []string }](t, answer).Sheets)
		refused(t, answer, http.StatusBadRequest, "several_sheets")
		assert.Equal(t, listChange{Applied: 1, HiddenRows: 1}, w.changeList("blocked/add?sheet=March", xlsx.String()))
		assert.Equal(t, []string{phone}, w.listed("blocked"))
	})
}
