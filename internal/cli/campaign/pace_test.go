package campaign

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

func TestAFileLeavesRoomInTheRateForOtherMessagesOfItsClass(t *testing.T) {
	atSite(t, "rate: 100", func(t *testing.T, s site) {
		o, done := s.offer(people(600)), make(chan error, 1)
		go func() {
			_, _, err := s.run(&Console{}, o)
			done <- err
		}()
		other := admission.Request{To: []string{"13900139000"}, Content: text.Content{Body: "hello"}, Class: new(model.Marketing)}
		for range 35 {
			time.Sleep(200 * time.Millisecond)
			require.Nil(t, s.node.Admission.Admit(nil, s.node.Config().Tenant("shop"), &other, time.Now())[0].Refusal)
		}
		require.Len(t, done, 1, "600 rows at 90 a second")
		require.NoError(t, <-done)
		require.Len(t, s.arrived(), 600)
	})
}
