package admin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASearchFindsWhatIsBehindManyNewerMessages(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		id := w.send("shop", draft{To: phone, Text: "hello", Reference: "order-1", Campaign: "spring"})
		w.do("POST /admin/channels/a/pause", "")
		w.do("POST /admin/channels/b/pause", "")
		for range 6 {
			w.sendMany("shop", 9000)
		}
		assert.Equal(t, []string{id}, w.found("reference=order-1"))
		assert.Equal(t, []string{id}, w.found("status=delivered&tenant=shop"))
		assert.Contains(t, string(w.tenant("shop", "GET /v1/messages?campaign=spring", "").Body), id)
	})
}
