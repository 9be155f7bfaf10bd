package webhook

import (
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/testkit"
)

func (e endpoints) oweNotice() {
	notice := message.Notice{Type: message.TemplateRejected, Name: "code", Version: 2, Note: "太长"}
	require.NoError(e.t, store.Write(e.t.Context(), e.Store, &store.Batch{Entries: []store.EntryWrite{store.OweNotice("shop", notice)}}))
}

func TestANoticeIsSignedAndRetriedAndSentOnceThoughNobodyAsks(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.shop.OnCall(answering(testkit.CallOutcome{Status: 500}))
		e.oweNotice()
		e.Committer.SendNotices()
		call := e.shop.ExpectCalls(t, 1)[0]
		e.shop.OnCall(answering(testkit.CallOutcome{Status: 200}))
		verifier, err := standardwebhooks.NewWebhook(hookSecret)
		require.NoError(t, err)
		require.NoError(t, verifier.Verify(call.Body, call.Header))
		require.JSONEq(t, `{"type": "template.rejected", "timestamp": "2000-01-01T00:00:00Z", "data": {"name": "code", "version": 2, "note": "太长"}}`, string(call.Body))
		e.oweNotice()
		testkit.Advance(10 * time.Minute)
		require.Len(t, e.shop.Calls(), 3)
		require.Empty(t, e.other.Calls())
	})
}

func TestANoticeIsNeverPostedToAWebhookOfAnotherFormat(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.shop.OnCall(answering(testkit.CallOutcome{Status: 500}))
		e.oweNotice()
		e.Committer.SendNotices()
		e.shop.ExpectCalls(t, 1)
		e.sender.Apply(e.Reload(strings.Replace(twoHooks, `secret: "`+hookSecret+`"`, "format: jasmin", 1)))
		e.oweNotice()
		testkit.Advance(10 * time.Minute)
		require.Len(t, e.shop.Calls(), 1)
		require.Len(t, e.setAside(), 1, "the one that was under way")
	})
}
