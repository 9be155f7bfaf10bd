package bench

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRecipientNamesItsMessage(t *testing.T) {
	to := []byte(firstRecipient)
	for message := int64(0); message < recipients; message = 3*message + 1 {
		setRecipient(to, message)
		require.Regexp(t, `^86138\d{8}$`, string(to))
		require.Equal(t, message, messageOf(to))
	}
}
