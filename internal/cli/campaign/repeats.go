package campaign

import (
	"hash/maphash"
	"math/big"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// repeat is why a row is left out in favour of an earlier one.
type repeat struct{ code, detail string }

var (
	repeatedRow    = &repeat{"repeated_row", "an earlier line is the same"}
	conflictingRow = &repeat{"conflicting_row", "an earlier line gives this phone another text; --repeat-phones sends both"}
)

// repeatOf returns what the preview found of a line, or nil.
func (c *Campaign) repeatOf(line int) *repeat {
	switch {
	case c.repeated.has(line):
		return repeatedRow
	case c.conflicting.has(line):
		return conflictingRow
	}
	return nil
}

// lineSet has a bit for each line.
type lineSet struct{ bits big.Int }

func (s *lineSet) add(line int)      { s.bits.SetBit(&s.bits, line, 1) }
func (s *lineSet) has(line int) bool { return s.bits.Bit(line) == 1 }

const recipientBuckets = 1 << 14

// recipients remembers the rows so far in about nine bytes each, where a map would take
// three times that. A hash's low bits choose its bucket, which frees them for the text's.
type recipients struct {
	perText bool
	seed    maphash.Seed
	buckets [recipientBuckets][]uint64
}

func newRecipients(once view.OncePer) *recipients {
	return &recipients{perText: once == view.OncePerText, seed: maphash.MakeSeed()}
}

// add takes a number in normal form and the digest of its text.
func (r *recipients) add(number string, text uint64) (known, sameText bool) {
	const low = recipientBuckets - 1
	hash := maphash.String(r.seed, number)
	if r.perText {
		hash ^= text
	}
	bucket, entry := &r.buckets[hash&low], hash&^low|text&low
	for _, earlier := range *bucket {
		if earlier&^low == entry&^low {
			return true, earlier == entry
		}
	}
	if n := len(*bucket); n == cap(*bucket) {
		*bucket = append(make([]uint64, 0, n+n/8+4), *bucket...) // append alone would double it.
	}
	*bucket = append(*bucket, entry)
	return false, false
}
