package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

// allTheShopSees gathers what the shop reads and is told after sends that fare in every way.
func allTheShopSees(w *world, tenantKeys string) string {
	w.shop, w.top = tenantKeys, "routes: [{name: by-supplier, channels: [supplier-one]}]\nwebhooks: {allow_networks: [127.0.0.1]}"
	w.Reload(strings.NewReplacer("name: a,", "name: supplier-one,", "name: main,", "name: supplier-login, classes: [transactional],").Replace(w.yaml()))
	testkit.Advance(5 * time.Second)
	var seen strings.Builder
	read := func(method, path, body string) { seen.Write(w.API(shop.key, method, path, body).Body) }

	w.script(testkit.Outcome{Status: w.code(protocol.BadRecipient)})
	refused, delivered := w.send("refused"), w.send("delivered")
	login := "username=" + shop.login + "&password=" + shop.password + "&to=" + phone[1:]
	read(http.MethodGet, "/cgi-bin/sendsms?text=hi&dlr-mask=31&"+login+"&dlr-url="+url.QueryEscape("http://"+hookAddress+"/kannel?smsc=%i"), "")
	read(http.MethodGet, "/send?content=hi&dlr=yes&dlr-level=3&dlr-method=POST&"+login+"&dlr-url=http://"+hookAddress+"/jasmin", "")
	w.reply(shop.sender, "thanks")
	testkit.Advance(5 * time.Second)

	for _, path := range []string{"messages", "messages/" + refused, "messages/" + delivered, "replies", "usage", "usage?format=csv"} {
		read(http.MethodGet, "/v1/"+path, "")
	}
	read(http.MethodPost, "/v1/messages/dry-run", `{"to": "`+phone+`", "text": "hi", "class": "marketing"}`)
	for _, call := range w.hook.Calls() {
		seen.WriteString(call.URL.String() + string(call.Body))
	}
	return seen.String()
}

func TestATenantIsNotToldWhoTheSuppliersAre(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		seen := allTheShopSees(w, "")
		for _, sign := range []string{"/kannel?smsc=", "connector=", `"status":"failed"`, `"direction":"inbound"`, "no_account", `"carrier_id"`} {
			assert.Contains(t, seen, sign)
		}
		assert.NotContains(t, seen, "supplier")
		assert.Contains(t, string(w.Admin(http.MethodGet, "/admin/messages", "").Body), "supplier-login")
	})
}

func TestATenantThatIsSetToSeeSuppliersIsTold(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		seen := allTheShopSees(w, "sees_suppliers: true")
		for _, sign := range []string{"smsc=supplier-one", "connector=supplier-one", `"account":"supplier-login"`, `"via":"supplier-one"`} {
			assert.Contains(t, seen, sign)
		}
	})
}

func TestACodesTextIsShownToNobodyUnlessItIsSetToBeKept(t *testing.T) {
	for top, kept := range map[string]bool{"": false, "classes: {otp: {keep_text: true}}": true} {
		inWorld(t, setup{top: top}, func(t *testing.T, w *world) {
			const code = "Your code is ZQ4821"
			w.script(noReceipt)
			underWay, ended := w.sendAs(shop, draft{Text: code, Class: "otp"})[0], w.sendAs(shop, draft{Text: code, Class: "otp"})[0]
			w.send("Your parcel has come")
			w.becomes(ended, "delivered")

			listing := string(w.API(shop.key, http.MethodGet, "/v1/messages", "").Body)
			assert.Contains(t, listing, "Your parcel has come")
			assert.Equal(t, kept, strings.Contains(listing, "ZQ4821"))
			for _, id := range []string{underWay, ended} {
				for _, body := range [][]byte{
					w.API(shop.key, http.MethodGet, "/v1/messages/"+id, "").Body, w.Admin(http.MethodGet, "/admin/messages/"+id+"?reveal=true", "").Body,
				} {
					var shown struct {
						Text    *string
						NotKept bool `json:"text_not_kept"`
					}
					assert.NoError(t, json.Unmarshal(body, &shown))
					assert.Equal(t, []bool{kept, !kept}, []bool{shown.Text != nil, shown.NotKept}, "%s", body)
				}
			}
		})
	}
}
