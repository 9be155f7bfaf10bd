package text

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryLanguageIsWrittenWithinARadioMessageAndReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 38))
	for language := Language(1); language < languageCount; language++ {
		profile, shifted := Standard, 0
		profile.Languages = LanguagesOf(language)
		locking, single := shifts{language, language}.tables()
		letters := slices.DeleteFunc(slices.Concat(locking.runes[:], single.runes[:]), func(r rune) bool { return r == 0 })
		for range 50 {
			body := make([]rune, 1+random.IntN(400))
			for i := range body {
				body[i] = letters[random.IntN(len(letters))]
			}
			content := Content{Body: string(body)}
			segments, err := Split(nil, content, profile, 1)
			require.NoError(t, err)
			_, parts := Count(content, profile)
			_, wideParts := Count(content, Standard)
			require.Len(t, segments, parts)
			require.LessOrEqual(t, parts, wideParts)
			for _, s := range segments {
				if s.shifts() != (shifts{}) {
					shifted++
					require.LessOrEqual(t, s.UDHLen()+len(Pack(nil, s.Body, s.UDHLen())), radioOctets)
				}
			}
			joined, err := Join(segments)
			require.NoError(t, err)
			require.Equal(t, content.Body, joined.Body)
			require.Empty(t, joined.Header)
		}
		require.NotZero(t, shifted, languageNames[language])
	}
}
