package mailing

import (
	"hash/maphash"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// repeat is why a row is left out in favour of an earlier one.
type repeat struct{ code, detail string }

var repeatedRow = &repeat{"repeated_row", "an earlier line is the same"}

// repeatOf returns what the preview found of a line, or nil.
func (m *Mailing) repeatOf(line int) *repeat {
	switch {
	case m.Findings.Repeated.has(line):
		return repeatedRow
	case m.Findings.Conflicting.has(line):
		return &repeat{"conflicting_row", "an earlier line gives this phone another text; " + m.content.spell(RepeatPhones, "") + " sends both"}
	}
	return nil
}

// lineSet has a bit for each line.
type lineSet []byte

func (s *lineSet) add(line int) {
	*s = append(*s, make([]byte, max(line/8+1-len(*s), 0))...)
	(*s)[line/8] |= 1 << (line % 8)
}

func (s *lineSet) has(line int) bool { return line/8 < len(*s) && (*s)[line/8]&(1<<(line%8)) != 0 }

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
