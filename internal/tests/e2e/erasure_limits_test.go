package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestATenantCannotEraseItsWayRoundTheLimitForAPhone(t *testing.T) {
	story(t, setup{shop: `per_phone: {messages: 2, period: 1h}`}, func(t *testing.T, w *world) {
		w.delivered(w.sendToPerson(""))
		w.api(http.StatusOK, http.MethodPost, "/v1/erase", eraseThem)
		w.delivered(w.sendToPerson(""))
		w.awaitPurge(w.api(http.StatusOK, http.MethodPost, "/v1/erase", eraseThem))
		require.Empty(t, w.files().With(person))

		w.CutPower()
		w.refusedJSON(http.StatusTooManyRequests, "per_phone_limit", `{"to": "`+person+`", "text": "a third"}`)
		w.sendAs(bank, draft{To: []string{person}, Text: "another tenant"})
		w.send("another phone")
		testkit.Advance(time.Hour)
		w.sendToPerson("")
	})
}

func TestAPhoneCanOptOutOfASharedNumberAfterItsErasure(t *testing.T) {
	s := setup{channel: "base_number: 106555, max_extension: 0", shop: "extension: '01'", bank: "extension: '02'"}
	story(t, s, func(t *testing.T, w *world) {
		w.delivered(w.sendToPerson(`, "class": "marketing"`))
		w.awaitPurge(w.api(http.StatusOK, http.MethodPost, "/v1/erase", eraseThem))
		require.Empty(t, w.files().With(person))

		require.NoError(t, w.smsc.SendReply(testkit.Reply{From: person, To: "106555", Text: "STOP"}))
		testkit.Advance(time.Second)
		w.refusedJSON(http.StatusForbidden, "opted_out", `{"to": "`+person+`", "text": "Sale", "class": "marketing"}`)
	})
}
