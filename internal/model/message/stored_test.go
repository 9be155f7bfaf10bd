package message

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

// fill sets every field, so that one that is added and not stored fails the test.
func fill(v reflect.Value, random *rand.Rand) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), random)
		}
	case reflect.Slice:
		n := 1 + random.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(v.Index(i), random)
		}
	case reflect.String:
		text := make([]byte, random.IntN(200))
		for i := range text {
			text[i] = byte(random.Uint32())
		}
		v.SetString(string(text))
	case reflect.Bool:
		v.SetBool(random.IntN(2) == 0)
	case reflect.Int, reflect.Int64:
		v.SetInt(random.Int64() >> (2 + random.IntN(62)))
	default:
		v.SetUint(random.Uint64() >> (64 - v.Type().Bits()))
	}
}

func filled[T any](random *rand.Rand) *T {
	value := new(T)
	fill(reflect.ValueOf(value).Elem(), random)
	return value
}

func TestEveryFieldSurvivesStorage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		m, event := filled[Message](random), filled[Event](random)
		m.ID, m.SharedBody, event.ID, event.Kind = 7, 0, 7, Reply
		m.Screened = 0 // It means nothing to another process.
		for _, want := range []Stored{{Holder: 9, Message: m}, {Event: event}, {Orphan: filled[Receipt](random)}, {PartOf: 8}} {
			body := want.Append(nil)
			got, err := Decode(7, body)
			require.NoError(t, err)
			require.Equal(t, want, got)
			_, err = Decode(7, body[:random.IntN(len(body))])
			require.Error(t, err)
		}
	}
}

func TestSharedBodyIsNotStoredWithEachMessage(t *testing.T) {
	m := &Message{SharedBody: 5}
	m.Content.Body = "one text for many"
	require.NotContains(t, string((&Stored{Message: m}).Append(nil)), m.Content.Body)
}

func TestLayoutOfALaterVersionIsRefused(t *testing.T) {
	_, err := Decode(7, []byte{99, 0})
	require.ErrorContains(t, err, "layout 99")
}
