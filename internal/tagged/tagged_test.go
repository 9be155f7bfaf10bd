package tagged_test

import (
	"encoding/hex"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/shortwire-sms/shortwire/internal/tagged"
)

const base = 1_000_000

// sample has a field of each kind, and lists as deep as they may be.
type sample struct {
	A, B        bool
	Number      int64
	At          int64
	Name, Usual string
	Names       []string
	Data        []byte
	Items       []sample
	Last        uint8
}

func (s *sample) walk(w *tagged.Walker, depth int) {
	w.Flags(2, &s.A, &s.B)
	tagged.Int(w, 4, &s.Number)
	tagged.Offset(w, 6, &s.At, base)
	w.String(8, &s.Name)
	w.StringOr(10, &s.Usual, s.Name)
	w.Strings(12, &s.Names)
	w.Blob(14, &s.Data)
	for i := 0; depth < 3 && tagged.Item(w, 16, &s.Items, i); i++ {
		s.Items[i].walk(w, depth+1)
		w.End()
	}
	tagged.Int(w, 3000, &s.Last)
}

func encode(s sample) []byte {
	w := tagged.Writer(nil)
	s.walk(&w, 0)
	return w.Bytes()
}

func decode(data []byte) (s sample, _ error) {
	w := tagged.Reader(data)
	s.walk(&w, 0)
	return s, w.Err()
}

var full = sample{
	B: true, Number: 300, At: base - 1, Name: "n", Usual: "u", Names: []string{"", "x"}, Data: []byte{0, 0xff},
	Items: []sample{{}, {A: true, Items: []sample{{Last: 1}}}}, Last: 255,
}

func TestValuesComeBackAsTheyWere(t *testing.T) {
	samples := []sample{
		{}, full, {Number: math.MinInt64, At: -1}, {Number: math.MaxInt64, At: base},
		{Name: "same", Usual: "same"}, {Name: "the usual one is not empty"},
		{Names: []string{"1", "0", "007", "x", "18446744073709551615", "18446744073709551616", "-1", "+1", "1_0", "1 ", "１"}},
	}
	// An item's length takes one, two or three bytes.
	for _, around := range []int{128, 1 << 14} {
		for size := around - 16; size <= around; size++ {
			inner := sample{Data: []byte(strings.Repeat("x", size))}
			samples = append(samples, sample{Items: []sample{{Items: []sample{{Items: []sample{inner, inner}}}, Last: 2}}, Last: 3})
		}
	}
	for _, want := range samples {
		got, err := decode(encode(want))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestTheWireFormatIsThatOfProtocolBuffers(t *testing.T) {
	require.Empty(t, encode(sample{}))
	require.Equal(t,
		"1002"+"20ac02"+"3002"+"42016e"+"520175"+"6200"+"620178"+"720200ff"+"820100"+"820109"+"1001"+"820104c0bb0101"+"c0bb01ff01",
		hex.EncodeToString(encode(full)))
	require.Equal(t, "60ac02", hex.EncodeToString(encode(sample{Names: []string{"300"}})))
}

func TestWritingAppendsAndReadingCopies(t *testing.T) {
	w := tagged.Writer([]byte("before"))
	full.walk(&w, 0)
	require.Equal(t, append([]byte("before"), encode(full)...), w.Bytes())

	data := encode(full)
	got, err := decode(data)
	clear(data)
	require.NoError(t, err)
	require.Equal(t, full, got)
}

// withUnknownFields puts a field of every wire type before each of a sample's, at every depth.
func withUnknownFields(data []byte) (out []byte) {
	unknown := func(field tagged.Field) {
		out = protowire.AppendVarint(protowire.AppendTag(out, field, protowire.VarintType), math.MaxUint64)
		out = protowire.AppendFixed32(protowire.AppendTag(out, field, protowire.Fixed32Type), 1)
		out = protowire.AppendFixed64(protowire.AppendTag(out, field, protowire.Fixed64Type), 1)
		out = protowire.AppendString(protowire.AppendTag(out, field, protowire.BytesType), "newer")
	}
	for len(data) > 0 {
		field, kind, n := protowire.ConsumeField(data)
		if unknown(field - 1); field == 16 {
			item, _ := protowire.ConsumeBytes(data[protowire.SizeTag(field):])
			out = protowire.AppendBytes(protowire.AppendTag(out, field, kind), withUnknownFields(item))
		} else {
			out = append(out, data[:n]...)
		}
		data = data[n:]
	}
	unknown(5000)
	return out
}

func TestUnknownFieldsAreSkipped(t *testing.T) {
	got, err := decode(withUnknownFields(encode(full)))
	require.NoError(t, err)
	require.Equal(t, full, got)
}

func TestInputThatIsCutInsideAFieldIsAnError(t *testing.T) {
	data, boundary := encode(full), 0
	for size := range data {
		_, err := decode(data[:size])
		require.Equal(t, size != boundary, err != nil, "%d bytes", size)
		if size == boundary {
			_, _, n := protowire.ConsumeField(data[size:])
			boundary += n
		}
	}
}

func TestDamagedInputIsAnError(t *testing.T) {
	for name, input := range map[string]string{
		"field 0":                          "0001",
		"no such wire type":                "0f",
		"endless number":                   "20ffffffffffffffffffff01",
		"huge length":                      "42ffffffffffffffff7f",
		"a string that overruns its item":  "8201024203" + "c0bb0101",
		"an item that overruns its parent": "820103820104" + "c0bb0101",
	} {
		data, err := hex.DecodeString(input)
		require.NoError(t, err)
		_, err = decode(data)
		require.Error(t, err, name)
	}
}
