package admin_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/testkit"
)

// notices lists what the shop's webhook has been told, as "type name version note".
func (w *world) notices() (told []string) {
	testkit.Advance(time.Second)
	for _, call := range w.hook.Calls() {
		var event struct {
			Type string
			Data struct {
				Name, Note string
				Version    int
			}
		}
		require.NoError(w.t, json.Unmarshal(call.Body, &event))
		told = append(told, fmt.Sprint(event.Type, " ", event.Data.Name, " ", event.Data.Version, " ", event.Data.Note))
	}
	return told
}

func TestTheReviewerSeesTheDifferenceAndTheTenantHearsOfEachDecisionOnce(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		clickTwice := func(thing, decision string) {
			for range 2 {
				w.do("POST /admin/"+thing+"/review", `{"tenant": "shop", "name": "code", `+decision+`}`)
			}
			testkit.Advance(time.Second)
		}
		w.tenant("shop", "POST /v1/templates", `{"name": "code", "text": "Your code is {n}"}`)
		clickTwice("templates", `"approve": true`)
		w.tenant("shop", "POST /v1/templates", `{"name": "code", "text": "Your new code is {n}"}`)
		pending := items[catalog.Template](w, "/admin/templates?state=pending")
		require.Len(t, pending, 1)
		assert.Equal(t, []catalog.Difference{{Field: "text", Pieces: []catalog.Piece{{Text: "Your "}, {Text: "new ", Change: "added"}, {Text: "code is {n}"}}}},
			pending[0].Successor.Differences)

		clickTwice("templates", `"approve": false, "note": "why new?"`)
		assert.Empty(t, items[application](w, "/admin/templates?state=pending"))
		shown := decode[catalog.Template](t, w.tenant("shop", "GET /v1/templates/code", ""))
		assert.Equal(t, []any{catalog.Approved, catalog.Rejected, "why new?"}, []any{shown.State, shown.Successor.State, shown.Successor.Note})

		w.tenant("shop", "POST /v1/signatures", `{"name": "code"}`)
		clickTwice("signatures", `"approve": true`)
		told := []string{"template.approved code 1 ", "template.rejected code 2 why new?", "signature.approved code 0 "}
		assert.Equal(t, told, w.notices())

		// The power fails between a decision's commit and its notice.
		_, err := w.Catalog.ReviewSignature(t.Context(), "operator", "shop", "code", catalog.Review{})
		require.NoError(t, err)
		w.CutPower()
		testkit.Advance(2 * time.Minute)
		assert.Equal(t, append(told, "signature.rejected code 0 "), w.notices())
	})
}

func TestSupportBlocksANumberAndChangesNothingElse(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		succeeded(t, w.as("support", "POST /admin/lists/blocked/add?tenant=shop", phone))
		succeeded(t, w.as("support", "POST /admin/lists/blocked/add", otherPhone))
		refused(t, w.offer("shop", draft{To: phone, Text: "hello"}), http.StatusForbidden, "blocked")
		refused(t, w.offer("bank", draft{To: otherPhone, Text: "hello"}), http.StatusForbidden, "blocked")

		for _, change := range []string{"blocked/remove", "opt-outs/add", "opt-outs/remove", "dead-addresses/add", "ported/add"} {
			refused(t, w.as("support", "POST /admin/lists/"+change+"?tenant=shop", phone), http.StatusForbidden, "role_too_low")
		}
		var many string
		for i := range 101 {
			many += fmt.Sprintf("+86138001%05d\n", i)
		}
		refused(t, w.as("support", "POST /admin/lists/blocked/add", many), http.StatusForbidden, "role_too_low")
		acts := items[catalog.Act](w, "/admin/audit")
		require.Len(t, acts, 2)
		assert.Equal(t, []string{"support", "shop", phone}, []string{acts[1].Who, acts[1].Subject, acts[1].Detail})
	})
}
