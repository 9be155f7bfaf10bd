package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

// hasOptedOut reports whether a customer's marketing to a number is refused for that reason.
func (w *world) hasOptedOut(c customer, number string) bool {
	w.t.Helper()
	body := `{"text": "Sale", "class": "marketing", "to": "` + number + `"}`
	return w.outcomeOf(w.API(c.key, http.MethodPost, "/v1/messages/dry-run", body)) == "opted_out"
}

func (w *world) phoneSays(number, words string) {
	w.t.Helper()
	require.NoError(w.t, w.smsc.SendReply(testkit.Reply{From: number, To: shop.sender, Text: words}))
	testkit.Advance(time.Second)
}

func TestAPhoneOptsOutInTheWordsThatPeopleUse(t *testing.T) {
	stopping := []string{
		"QUIT", "END", "cancel.", "Stop. Thanks", "STOP MYBANK", "please stop", "Stop all", "opt-out", "STOP🛑", "ＴＤ", "退订，谢谢", "请退订",
		"ARRÊT", "arret", "ARRE\u0302T", "Désabonner", "BAJA", "Stopp!", "SAIR", "стоп", "İPTAL", "配信停止", "수신 거부", "إلغاء", "الغاء",
	}
	ordinary := []string{
		"End of the month is fine", "Cancel my order", "I quit smoking", "do not stop", "Stopwatch", "nonstop", "T shirt", "N/A", "不退订", "👍",
	}
	story(t, setup{}, func(t *testing.T, w *world) {
		replies := slices.Concat(stopping, ordinary)
		for i, number := range phones(0, len(replies)) {
			w.phoneSays(number, replies[i])
			assert.Equal(t, i < len(stopping), w.hasOptedOut(shop, number), replies[i])
			assert.False(t, w.hasOptedOut(bank, number))
		}
		w.events("shop", len(replies))
	})
}

func TestAPhoneOptsInAgain(t *testing.T) {
	stories(t, everyDialect, setup{shop: "senders: [MyShop]"}, func(t *testing.T, w *world) {
		for _, words := range []string{"start", "START MYSHOP"} {
			w.phoneSays(phone, "STOP")
			w.phoneSays(phone, "Start tomorrow at nine")
			assert.True(t, w.hasOptedOut(shop, phone))
			w.phoneSays(phone, words)
			assert.False(t, w.hasOptedOut(shop, phone), words)
		}
		w.Restart()
		assert.False(t, w.hasOptedOut(shop, phone))
	})
}

func TestTheWordsForOptingOutAndInCanBeReplaced(t *testing.T) {
	story(t, setup{top: `compliance: {opt_out_words: ["#"], opt_out_first_words: [no more], opt_in_words: [encore]}`}, func(t *testing.T, w *world) {
		for _, step := range []struct {
			words string
			out   bool
		}{{"STOP", false}, {"#", true}, {"START", true}, {"Encore!", false}, {"No more of these", true}} {
			w.phoneSays(phone, step.words)
			assert.Equal(t, step.out, w.hasOptedOut(shop, phone), step.words)
		}
	})
}

func TestATenantUndoesOnlyTheOptOutsThatItMade(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		numbers := phones(0, 3)
		own, byPhone, byBoth := numbers[0], numbers[1], numbers[2]
		w.phoneSays(byPhone, "STOP")
		for _, number := range numbers {
			require.Equal(t, http.StatusNoContent, w.API(shop.key, http.MethodPost, "/v1/opt-outs", `{"numbers": "`+number+`"}`).Status)
		}
		w.phoneSays(byBoth, "STOP")
		w.Restart()

		for _, number := range []string{byPhone, byBoth} {
			answer := w.API(shop.key, http.MethodDelete, "/v1/opt-outs/"+number, "")
			assert.Equal(t, http.StatusForbidden, answer.Status)
			assert.Contains(t, string(answer.Body), "START")
			assert.True(t, w.hasOptedOut(shop, number))
		}
		for range 2 {
			assert.Equal(t, http.StatusNoContent, w.API(shop.key, http.MethodDelete, "/v1/opt-outs/"+own, "").Status)
		}
		assert.False(t, w.hasOptedOut(shop, own))
	})
}

func TestAnOperatorOverrulesATenantsOptOutAndCanUndoThePhones(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		numbers := phones(0, 3)
		w.phoneSays(numbers[0], "STOP")
		w.API(shop.key, http.MethodPost, "/v1/opt-outs", `{"numbers": ["`+numbers[1]+`", "`+numbers[2]+`"]}`)
		operator := func(method, path string) {
			answer := w.Admin(method, path+"?tenant=shop", "phone\n"+numbers[0]+"\n"+numbers[1], "Content-Type", "text/csv")
			require.Equal(t, http.StatusOK, answer.Status, "%s", answer.Body)
		}
		operator(http.MethodPost, "/admin/lists/opt-outs/add")
		assert.Regexp(t, `"by":"phone".*"by":"operator".*"by":"tenant"`, string(w.API(shop.key, http.MethodGet, "/v1/opt-outs", "").Body))
		assert.Equal(t, http.StatusForbidden, w.API(shop.key, http.MethodDelete, "/v1/opt-outs/"+numbers[1], "").Status)

		operator(http.MethodPost, "/admin/lists/opt-outs/remove")
		assert.False(t, w.hasOptedOut(shop, numbers[0]))
	})
}
