package timing

import (
	"encoding/csv"
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// joined puts together the texts of 0 to count-1.
func joined(count int, separator string, text func(i int) string) string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = text(i)
	}
	return strings.Join(texts, separator)
}

func (s *site) pick(choices ...string) string { return choices[s.random.IntN(len(choices))] }

// phone is a different Chinese mobile number for each i below 100,000,000, in no order.
func phone(i int) string {
	ranges := [...]string{"138", "139", "150", "186", "130", "189", "133", "177"}
	return fmt.Sprintf("%s%08d", ranges[i%len(ranges)], (i*48_271_009+13_800_138)%100_000_000)
}

// typedPhone is phone in one of the ways in which people write it.
func (s *site) typedPhone(i int) string {
	n := phone(i)
	return s.pick(n, n, "+86"+n, " "+n+" ", n[:3]+" "+n[3:7]+" "+n[7:], "+86 "+n[:3]+"-"+n[3:7]+"-"+n[7:])
}

// word is a different word of letters for each i.
func word(i int) string {
	letters := []byte("zzzzzz")
	for at, n := 0, (i+1)*7_368_787; at < len(letters); at, n = at+1, n/26 {
		letters[at] = byte('a' + n%26)
	}
	return string(letters)
}

// table is a spreadsheet with a title above its header, and an empty row now and then.
type table [][]string

func (s *site) table(header string, count int, row func(i int) []string) table {
	t := table{{"Exported list"}, strings.Split(header, ",")}
	for i := range count {
		if t = append(t, row(i)); s.random.IntN(200) == 0 {
			t = append(t, nil)
		}
	}
	return t
}

// recipients are the phones from first on.
func (s *site) recipients(first, count int) table {
	return s.table("Mobile,Name,Order", count, func(i int) []string {
		return []string{s.typedPhone(first + i), s.pick("Ann", "张三", "O'Neil; Pat", " José", "欧阳娜娜", word(i)), fmt.Sprint("A", s.random.Uint32())}
	})
}

// csv is the table as Excel saves it in much of Europe.
func (s *site) csv(t table) string {
	var text strings.Builder
	writer := csv.NewWriter(&text)
	writer.Comma, writer.UseCRLF = ';', true
	require.NoError(s, writer.WriteAll(t))
	return "\ufeff" + text.String()
}

// xlsx is the table with shared texts, as Excel saves it.
func (s *site) xlsx(t table) string {
	book := excelize.NewFile()
	defer book.Close()
	for i := range t {
		require.NoError(s, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &t[i]))
	}
	saved, err := book.WriteToBuffer()
	require.NoError(s, err)
	return saved.String()
}
