package reports

import (
	"context"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// Other stands for the campaigns and templates of a tenant that came after the first MaxLabels of a day.
const Other = "(other)"

// MaxLabels is how many campaigns, and how many templates, a tenant has rows of their own for in one day.
const MaxLabels = 200

// labelOwner is one tenant's campaigns or templates, by the codes of a table.
type labelOwner struct {
	dimension Dimension
	tenant    int32
}

// boundLabels turns the campaigns and templates past the bound into Other, in some rows of one day.
// A day's list only grows, so a correction always finds the row that it corrects.
func boundLabels(ctx context.Context, s store.Reader, d *day, t *table, rows []int32, batch *store.Batch) error {
	var owners []labelOwner
	var keys []store.Key
	rowsOf := map[labelOwner][]int32{}
	for _, dimension := range []Dimension{Template, Campaign} {
		for _, row := range rows {
			if t.word(row, dimension) == "" {
				continue
			}
			owner := labelOwner{dimension, t.keys[row][Tenant]}
			if rowsOf[owner] = append(rowsOf[owner], row); len(rowsOf[owner]) == 1 {
				name := dayName(labelsKind, d.start) + dimension.String() + wordSeparator + t.word(row, Tenant)
				owners, keys = append(owners, owner), append(keys, store.Key{Space: store.Reports, Name: name})
			}
		}
	}
	lists, err := s.Entries(ctx, keys)
	if err != nil {
		return err
	}
	for i, owner := range owners {
		labels := strings.FieldsFunc(string(lists[i].Value), func(r rune) bool { return r == rune(wordSeparator[0]) })
		if more := admitLabels(t, rowsOf[owner], owner.dimension, labels); len(more) > len(labels) {
			batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: keys[i], Value: []byte(strings.Join(more, wordSeparator))}})
		}
	}
	return nil
}

// admitLabels adds the rows' labels to a list while it has room, and makes the rest Other.
func admitLabels(t *table, rows []int32, d Dimension, labels []string) []string {
	decided := map[int32]int32{}
	for _, row := range rows {
		code := &t.keys[row][d]
		if _, known := decided[*code]; !known {
			decided[*code] = *code
			switch label := t.word(row, d); {
			case slices.Contains(labels, label):
			case len(labels) < MaxLabels:
				labels = append(labels, label)
			default:
				decided[*code] = t.words[d].code(Other)
			}
		}
		*code = decided[*code]
	}
	return labels
}
