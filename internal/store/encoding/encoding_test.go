package encoding_test

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
	"github.com/shortwire-sms/shortwire/protocol"
)

const id protocol.ID = 1_800_000_000<<32 | 1

// filled returns a value whose every field, however deep, is random or now and then zero.
func filled[T any](random *rand.Rand) *T {
	value := new(T)
	fill(reflect.ValueOf(value).Elem(), random)
	return value
}

func fill(v reflect.Value, random *rand.Rand) {
	if v.Kind() != reflect.Struct && random.IntN(4) == 0 {
		return
	}
	switch {
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, random)
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), random)
	case v.Kind() == reflect.Slice:
		size := 1 + random.IntN(3)
		v.Set(reflect.MakeSlice(v.Type(), size, size))
		for i := range size {
			fill(v.Index(i), random)
		}
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprintf("%x/\xff\x00", random.Uint32()))
	case v.Kind() == reflect.Bool:
		v.SetBool(random.IntN(3) > 0)
	case v.CanInt():
		v.SetInt(int64(random.Uint64()) >> (1 + random.IntN(63)))
	default:
		v.SetUint(random.Uint64() >> random.IntN(64))
	}
}

func filledMessage(random *rand.Rand) *message.Message {
	m := filled[message.Message](random)
	m.ID, m.Screened = id, 0
	if m.TextDropped {
		m.Content.Body, m.Fragments, m.Details = "", nil, nil
	}
	if len(m.Steps) == 0 {
		m.Plan, m.ChargeRule = "", 0
	}
	for _, attempt := range m.Attempts {
		for i := range attempt.Parts {
			// Only a receipt brings a ReceiptID, and a receipt always has a time.
			if part := &attempt.Parts[i]; part.Report.At == 0 {
				part.ReceiptID = ""
			}
		}
	}
	return m
}

// pieces are a message's body, text and progress.
type pieces [3][]byte

func encode(m *message.Message) pieces {
	p := pieces{encoding.AppendBody(nil, m), nil, encoding.AppendState(nil, &store.Record{Message: m})}
	if encoding.HasTextApart(m) {
		p[1] = encoding.AppendText(nil, m)
	}
	return p
}

func (p pieces) decode() (*message.Message, error) {
	m, apart, err := encoding.DecodeBody(id, p[0])
	if apart {
		err = errors.Join(err, encoding.DecodeText(m, p[1]))
	}
	return m, errors.Join(err, encoding.DecodeState(&store.Record{ID: m.ID, Message: m}, encoding.MessageKind, p[2]))
}

// requireSame takes an empty list to be as good as nil.
func requireSame(t *testing.T, want, got any) {
	t.Helper()
	lines := strings.NewReplacer(" ", "\n")
	if want, got := fmt.Sprintf("%+v", plain(reflect.ValueOf(want).Elem())), fmt.Sprintf("%+v", plain(reflect.ValueOf(got).Elem())); want != got {
		require.Equal(t, lines.Replace(want), lines.Replace(got))
	}
}

// plain lists a value's fields that are not zero, without their String methods.
func plain(v reflect.Value) (fields []string) {
	switch {
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if inner := plain(value); inner != nil {
				fields = append(fields, fmt.Sprint(field.Name, ":", inner))
			}
		}
	case v.Kind() == reflect.Pointer && !v.IsNil():
		return plain(v.Elem())
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			fields = append(fields, fmt.Sprint(plain(v.Index(i))))
		}
	case !v.IsZero():
		fields = []string{fmt.Sprintf("%#v", v)}
	}
	return fields
}

func TestEveryFieldOfAMessageIsStored(t *testing.T) {
	for seed := range uint64(200) {
		want := filledMessage(rand.New(rand.NewPCG(seed, 1)))
		got, err := encode(want).decode()
		require.NoError(t, err)
		requireSame(t, want, got)
	}
}

func TestEveryFieldOfAnEventAndOfAReceiptIsStored(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		event, receipt := filled[message.Event](random), filled[message.Receipt](random)
		event.ID = id
		got := store.Record{ID: id}
		for _, r := range []*store.Record{{ID: id, Receipt: receipt}, {ID: id, Event: event}} {
			require.NoError(t, encoding.DecodeState(&got, encoding.KindOf(r), encoding.AppendState(nil, r)))
		}
		requireSame(t, event, got.Event)
		requireSame(t, receipt, got.Receipt)
	}
}

func TestATicketHasAllButWhatOnlySendingAndSearchingNeed(t *testing.T) {
	for seed := range uint64(50) {
		want := filledMessage(rand.New(rand.NewPCG(seed, 3)))
		got, err := encoding.DecodeTicket(id, encoding.AppendTicket(nil, want))
		require.NoError(t, errors.Join(err, encoding.DecodeState(&store.Record{Message: got}, encoding.MessageKind, encoding.AppendState(nil, &store.Record{Message: want}))))
		require.Zero(t, got.Content)
		got.Content, got.Fragments, got.FromNumbering, got.Priority = want.Content, want.Fragments, want.FromNumbering, want.Priority
		got.Route, got.Zone, got.Details, got.Template, got.SendAt = want.Route, want.Zone, want.Details, want.Template, want.SendAt
		got.Rewrite = want.Rewrite
		if !want.ValidityAsked && len(want.Steps) == 0 {
			got.ValidUntil = want.ValidUntil
		}
		requireSame(t, want, got)
	}
}

func TestATextThatMayBeDroppedIsOnlyInItsOwnPiece(t *testing.T) {
	m := &message.Message{ID: id, Ephemeral: true}
	m.Content.Body = "your code is 123456"
	p := encode(m)
	require.Contains(t, string(p[1]), "123456")
	require.NotContains(t, string(p[0])+string(p[2])+string(encoding.AppendTicket(nil, m)), "123456")
}

func TestPiecesAreProtocolBuffersAndMayGainFields(t *testing.T) {
	for seed := range uint64(50) {
		want := filledMessage(rand.New(rand.NewPCG(seed, 4)))
		var newer pieces
		for i, piece := range encode(want) {
			for last := protowire.Number(1); len(piece) > 0; {
				field, _, n := protowire.ConsumeField(piece)
				require.NoError(t, protowire.ParseError(n))
				require.GreaterOrEqual(t, field, last, "fields must be walked in rising order")
				if field > last+1 {
					newer[i] = protowire.AppendFixed32(protowire.AppendTag(newer[i], field-1, protowire.Fixed32Type), 1)
				}
				newer[i], piece, last = append(newer[i], piece[:n]...), piece[n:], field
			}
			newer[i] = protowire.AppendString(protowire.AppendTag(newer[i], 999, protowire.BytesType), "newer")
		}
		got, err := newer.decode()
		require.NoError(t, err)
		requireSame(t, want, got)
	}
}

func TestADamagedRecordIsNamed(t *testing.T) {
	for i := range len(pieces{}) {
		p := golden(t).message
		p[i] = p[i][:len(p[i])-1]
		_, err := p.decode()
		require.ErrorContains(t, err, "record "+id.String()+" is damaged")
	}
	for _, kind := range []encoding.Kind{0, encoding.MessageKind, encoding.ReceiptKind + 1} {
		require.ErrorContains(t, encoding.DecodeState(&store.Record{ID: id}, kind, nil), "is damaged")
	}
}

type goldenRecords struct {
	message              pieces
	body, event, receipt []byte
}

func golden(t testing.TB) (g goldenRecords) {
	text, err := os.ReadFile("testdata/records.hex")
	require.NoError(t, err)
	lines := strings.Fields(string(text))
	for i, piece := range []*[]byte{&g.message[0], &g.message[1], &g.message[2], &g.body, &g.event, &g.receipt} {
		*piece, err = hex.DecodeString(lines[2*i+1])
		require.NoError(t, err)
	}
	return g
}

// Stored data holds these numbers and values. A new field leaves records.hex and records.txt as they are.
func TestStoredRecordsKeepTheirMeaning(t *testing.T) {
	g := golden(t)
	apart, err := g.message.decode()
	require.NoError(t, err)
	whole, _, err := encoding.DecodeBody(id, g.body)
	event, receipt := store.Record{ID: id}, store.Record{ID: id}
	require.NoError(t, cmp.Or(err, encoding.DecodeState(&event, 2, g.event), encoding.DecodeState(&receipt, 3, g.receipt)))

	var got string
	for _, value := range []any{*apart, *whole, *event.Event, *receipt.Receipt} {
		got += strings.Join(plain(reflect.ValueOf(value)), "\n") + "\n\n"
	}
	want, err := os.ReadFile("testdata/records.txt")
	require.NoError(t, err)
	require.Equal(t, string(want), got)
	require.Equal(t, g, goldenRecords{
		encode(apart), encoding.AppendBody(nil, whole), encoding.AppendState(nil, &event), encoding.AppendState(nil, &receipt),
	})
}

func FuzzRecords(f *testing.F) {
	g := golden(f)
	f.Add(g.message[0], g.message[1], g.message[2])
	f.Add(g.body, g.receipt, g.event)
	f.Fuzz(func(t *testing.T, body, text, state []byte) {
		for _, kind := range []encoding.Kind{encoding.EventKind, encoding.ReceiptKind} {
			if r := (store.Record{ID: id}); encoding.DecodeState(&r, kind, state) == nil {
				again := store.Record{ID: id}
				require.NoError(t, encoding.DecodeState(&again, kind, encoding.AppendState(nil, &r)))
				require.Equal(t, r, again)
			}
		}
		_, _ = encoding.DecodeTicket(id, body)
		if m, err := (pieces{body, text, state}).decode(); err == nil && !m.TextDropped {
			again, err := encode(m).decode()
			require.NoError(t, err)
			requireSame(t, m, again)
		}
	})
}
