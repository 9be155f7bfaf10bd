package committer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func TestAReplyIsAnsweredOnceHoweverOftenItsURLResponds(t *testing.T) {
	run(t, shop+oneChannel+"keywords: [{tenant: shop, answer: {from_url: true}}]", func(t *testing.T, w *world) {
		for _, reply := range []protocol.ID{1, 1, 2, 1} {
			event := &message.Event{Tenant: "shop", Message: reply, From: phone, To: "10690001"}
			answer := w.Admission.Answer(event, w.Config.Keywords[0].Answer, admission.Request{Content: text.Content{Body: "Hi"}}, nil, time.Now())
			require.NoError(t, w.Committer.Answer(t.Context(), reply, answer))
			wait(time.Hour)
		}
		queues, err := w.Store.Queues(t.Context())
		require.NoError(t, err)
		require.Len(t, queues, 1)
		assert.EqualValues(t, 2, queues[0].Depth)
	})
}
