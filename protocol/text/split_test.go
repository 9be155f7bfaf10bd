package text

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	latin   = Profile{Narrow: Latin1, NarrowAlone: 140, NarrowPart: 134, Wide: UCS2}
	chinese = Profile{Narrow: ASCII, NarrowAlone: 159, NarrowPart: 153, Wide: GB18030}
	signed  = Profile{Narrow: ASCII, NarrowAlone: 159, NarrowPart: 153, Wide: UCS2, Reserve: 4}
	repeat  = strings.Repeat
)

const ports = "\x05\x04\x0b\x84\x23\xf0"

func using(method Method) Profile {
	p := Standard
	p.Method = method
	return p
}

func TestSplitLengths(t *testing.T) {
	for name, c := range map[string]struct {
		content Content
		profile Profile
		coding  Coding
		octets  []int
	}{
		"empty":                      {Content{}, Standard, GSM, []int{0}},
		"full GSM message":           {Content{Body: repeat("a", 160)}, Standard, GSM, []int{160}},
		"escape overflows a message": {Content{Body: repeat("a", 159) + "]"}, Standard, GSM, []int{153, 8}},
		"escape at a part's end":     {Content{Body: repeat("a", 152) + "€" + repeat("b", 10)}, Standard, GSM, []int{152, 12}},
		"emoji at a part's end":      {Content{Body: repeat("ж", 66) + "😀" + repeat("ж", 5)}, Standard, UCS2, []int{132, 14}},
		"letter outside GSM":         {Content{Body: "Tu número"}, Standard, UCS2, []int{18}},
		"ASCII outside GSM":          {Content{Body: "`"}, Standard, UCS2, []int{2}},
		"raw escape character":       {Content{Body: "\x1b"}, Standard, UCS2, []int{2}},
		"kept wide":                  {Content{Body: "ab", Wide: true}, chinese, UCS2, []int{4}},
		"Latin-1":                    {Content{Body: repeat("ú", 141)}, latin, Latin1, []int{134, 7}},
		"binary":                     {Content{Body: repeat("\xff", 141), Binary: true}, Standard, Binary, []int{134, 7}},
		"ports beside binary":        {Content{Body: repeat("x", 134), Binary: true, Header: ports}, Standard, Binary, []int{128, 6}},
		"ports beside GSM":           {Content{Body: repeat("x", 153), Header: ports}, Standard, GSM, []int{146, 7}},
		"short Chinese":              {Content{Body: repeat("中", 69) + "a"}, chinese, GB18030, []int{139}},
		"long Chinese":               {Content{Body: repeat("中", 70) + "a"}, chinese, UCS2, []int{134, 8}},
		"emoji outside GBK":          {Content{Body: "中😀"}, chinese, UCS2, []int{6}},
		"signature fits":             {Content{Body: repeat("a", 66)}, signed, UCS2, []int{132}},
		"signature overflows":        {Content{Body: repeat("中", 131)}, signed, UCS2, []int{126, 134, 2}},
		"flash in GSM":               {Content{Body: "a", Marks: Marks{Class: Flash}}, Standard, GSM, []int{1}},
		"flash without GSM":          {Content{Body: "a", Marks: Marks{Class: Flash}}, chinese, UCS2, []int{2}},
		"scheme that names UCS-2":    {Content{Body: "a", Marks: Marks{Scheme: 0xE8}}, Standard, UCS2, []int{2}},
		"SAR leaves a header's room": {Content{Body: repeat("a", 161)}, using(SAR), GSM, []int{153, 8}},
	} {
		t.Run(name, func(t *testing.T) {
			segments, err := Split(nil, c.content, c.profile, 7)
			require.NoError(t, err)
			var octets []int
			for _, s := range segments {
				assert.Equal(t, c.coding, s.Coding)
				octets = append(octets, len(s.Body))
			}
			assert.Equal(t, c.octets, octets)
			checkRoundTrip(t, c.content, c.profile)
		})
	}
}

func TestPayloadIsOneSegmentCountedAsItsRadioParts(t *testing.T) {
	c := Content{Body: repeat("a", 400)}
	segments, err := Split(nil, c, using(Payload), 7)
	require.NoError(t, err)
	assert.Equal(t, []Segment{{Body: []byte(c.Body)}}, segments)
	_, parts := Count(c, using(Payload))
	assert.Equal(t, 3, parts)
}

func TestOnlySARKeepsASixteenBitReference(t *testing.T) {
	ref := func(method Method, header string) uint16 {
		segments, err := Split(nil, Content{Body: repeat("a", 200), Header: header}, using(method), 0x1234)
		require.NoError(t, err)
		return segments[0].Concat.Ref
	}
	assert.Equal(t, []uint16{0x34, 0x1234, 0x34}, []uint16{ref(UDH, ""), ref(SAR, ""), ref(SAR, ports)})
}

func TestSplitRefuses(t *testing.T) {
	for problem, c := range map[string]Content{
		"needs 256 parts": {Body: repeat("a", 153*MaxParts+1)},
		"not valid UTF-8": {Body: "a\xff"},
		"leave no room":   {Body: repeat("a", 20), Header: repeat("h", 134)},
	} {
		segments, err := Split(make([]Segment, 1), c, Standard, 0)
		assert.ErrorContains(t, err, problem)
		assert.Len(t, segments, 1)
	}
	checkRoundTrip(t, Content{Body: repeat("a", 153*MaxParts)}, Standard)
}

func TestCountAllocatesNothingAndSplitOnce(t *testing.T) {
	dst := make([]Segment, 0, 8)
	for _, p := range []Profile{Standard, chinese} {
		for _, body := range []string{"Your code is 1234", repeat("€", 200), "中文", repeat("😀", 100)} {
			c := Content{Body: body, Header: ports}
			assert.Zero(t, testing.AllocsPerRun(10, func() { Count(c, p) }))
			assert.Equal(t, 1.0, testing.AllocsPerRun(10, func() { _, _ = Split(dst, c, p, 1) }))
		}
	}
}

func checkRoundTrip(t *testing.T, c Content, p Profile) {
	t.Helper()
	segments, err := Split(nil, c, p, 0x1234)
	require.NoError(t, err)
	coding, parts := Count(c, p)
	require.Len(t, segments, parts)
	for i, s := range segments {
		require.Equal(t, coding, s.Coding)
		require.Equal(t, NewConcat(s.Concat.Ref, uint8(parts), uint8(i+1)), s.Concat)
		s.Concat.Ref &= 0xFF
		require.True(t, s.FitsOneMessage())
		_, err := Join([]Segment{s})
		require.NoError(t, err, "part %d cuts a character", i+1)
	}
	joined, err := Join(segments)
	require.NoError(t, err)
	c.Wide = coding == UCS2
	require.Equal(t, c, joined)
}

var profiles = []Profile{Standard, latin, chinese, signed, using(SAR)}

func TestRandomTextSurvivesSplitAndJoin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabets := []string{"abc 123", "a@_{€]\f", "aúÿ£", "a中文。", "ж😀\uFFFD\uFEFF\x00"}
	for range 1500 {
		letters := []rune(alphabets[random.IntN(len(alphabets))])
		body := make([]rune, random.IntN(1<<random.IntN(10)))
		for i := range body {
			body[i] = letters[random.IntN(len(letters))]
		}
		c := Content{Body: string(body), Header: repeat(ports, random.IntN(3)), Marks: Marks{Class: Class(random.IntN(2))}}
		checkRoundTrip(t, c, profiles[random.IntN(len(profiles))])
	}
}

func TestEveryGBKCharacterReadsBack(t *testing.T) {
	var all []rune
	for r := range rune(1 << 16) {
		if GB18030.width(r) == 1 {
			all = append(all, r)
		}
	}
	require.Greater(t, len(all), 21000)
	decoded, ok := GB18030.appendUTF8(nil, GB18030.appendText(nil, string(all)))
	require.True(t, ok)
	assert.True(t, string(all) == string(decoded))
}

func FuzzSplit(f *testing.F) {
	f.Add(repeat("a€", 90), uint8(0))
	f.Add(repeat("中😀", 40), uint8(2))
	f.Fuzz(func(t *testing.T, body string, profile uint8) {
		c, p := Content{Body: body}, profiles[int(profile)%len(profiles)]
		if _, parts := Count(c, p); parts <= MaxParts && utf8.ValidString(body) {
			checkRoundTrip(t, c, p)
			return
		}
		_, err := Split(nil, c, p, 0)
		require.Error(t, err)
	})
}

func BenchmarkSplit(b *testing.B) {
	dst, c := make([]Segment, 0, 1), Content{Body: "Your code is 123456. It expires in ten minutes."}
	for b.Loop() {
		_, _ = Split(dst, c, Standard, 1)
	}
}
