package tariff

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

func TestAPriceAgreesWithAScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	digits := func(length int) (text string) {
		for range length {
			text += string(rune('1' + random.IntN(3)))
		}
		return text
	}
	for range 2000 {
		var list model.PriceList
		for i := range random.IntN(20) {
			list = append(list, model.Price{Prefix: digits(random.IntN(5)), Price: model.Money(i), From: time.Unix(int64(i), 0)})
		}
		number, at := digits(random.IntN(6)), time.Unix(random.Int64N(20), 0)
		want, found := model.Price{}, false
		for _, price := range list {
			if strings.HasPrefix(number, price.Prefix) && !price.From.After(at) && len(price.Prefix) >= len(want.Prefix) {
				want, found = price, true
			}
		}
		got, ok := NewIndex(list).At(&Place{Digits: number}, at)
		require.Equal(t, found, ok)
		require.Equal(t, want.Price, got)
	}
}
