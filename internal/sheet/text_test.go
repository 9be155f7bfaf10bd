package sheet

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

const clean = "phone,name\n13800138000,张三\n+447700900123,Zoë Lee\n"

var everybody = []string{"13800138000 张三", "+447700900123 Zoë Lee"}

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "list")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func encoded(t *testing.T, charset encoding.Encoding, text string) string {
	t.Helper()
	text, err := charset.NewEncoder().String(text)
	require.NoError(t, err)
	return text
}

func readAll(path string, o Options) (layout Layout, rows []Row, _ error) {
	file, err := Open(path, o)
	if err != nil {
		return layout, nil, err
	}
	defer file.Close()
	for row, err := range file.Rows() {
		if err != nil {
			return layout, nil, err
		}
		rows = append(rows, row)
	}
	return file.Layout, rows, nil
}

// recipients returns each row's phone and name.
func recipients(t *testing.T, path string, o Options) (people []string) {
	t.Helper()
	layout, rows, err := readAll(path, o)
	require.NoError(t, err)
	name, err := layout.Column("name", "姓名")
	require.NoError(t, err)
	for _, row := range rows {
		require.NoError(t, row.Fault)
		people = append(people, Phone(row.Cell(layout.Phone))+" "+row.Cell(name))
	}
	return people
}

func TestAFileAsItIsReallySavedReadsLikeACleanOne(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	header := func(names string) string { return with("phone,name", names) }
	for name, c := range map[string]struct {
		content string
		Options
	}{
		"clean":                 {content: clean},
		"byte order mark":       {content: "\ufeff" + clean},
		"CRLF":                  {content: with("\n", "\r\n")},
		"CR":                    {content: with("\n", "\r")},
		"no last line end":      {content: strings.TrimSpace(clean)},
		"semicolons":            {content: with(",", ";")},
		"tabs":                  {content: with(",", "\t")},
		"sep line":              {content: "sep=;\n" + with(",", ";")},
		"padded cells":          {content: with(",", " , ")},
		"trailing delimiters":   {content: with("\n", ",,\n")},
		"title":                 {content: "Customers, March 2027\n,\n" + clean},
		"title and semicolons":  {content: "Kunden, März;\n" + with(",", ";")},
		"title like a header":   {content: "Mobile\n" + clean},
		"empty rows":            {content: "\n" + with("\n", "\n,\n\n")},
		"header case":           {content: header("PHONE,Name")},
		"header punctuation":    {content: header("Mobile No.,Name:")},
		"Chinese header":        {content: header("手机号码,姓名")},
		"kept as text":          {content: with("13800138000", `"=""13800138000"""`, "+44", "'+44")},
		"no-break space":        {content: with(" ", "\u00a0")},
		"decomposed accent":     {content: with("ë", "e\u0308")},
		"other numbers first":   {content: "number,name,mobile\n20270001,张三,13800138000\n20270002,Zoë Lee,+447700900123\n"},
		"Excel's Unicode text":  {content: encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), with(",", "\t", "\n", "\r\n"))},
		"UTF-16 big-endian":     {content: encoded(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean)},
		"gb18030":               {encoded(t, simplifiedchinese.GB18030, header("手机号,姓名")), Options{Encoding: "gb18030"}},
		"a mark beats the flag": {"\ufeff" + clean, Options{Encoding: "gb18030"}},
		"unusual header":        {header("Handy,name"), Options{PhoneColumn: "handy"}},
		"no header":             {with("phone,name\n", ""), Options{Columns: []string{"phone", "name"}}},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, everybody, recipients(t, saved(t, c.content), c.Options))
		})
	}
}

func TestWhatCannotBeReadForSureIsRefusedWithItsCause(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		Options
		says string
	}{
		"empty":                {says: "no column of phone numbers"},
		"unnamed gb18030":      {content: encoded(t, simplifiedchinese.GB18030, clean), says: "line 2 is not UTF-8; name the file's character set"},
		"bad bytes far down":   {content: clean + strings.Repeat("13800138000,a\n", 100) + "13800138000,\xeb\n", says: "line 104 is not UTF-8"},
		"UTF-16 with no mark":  {content: encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), clean), says: "--encoding utf-16le"},
		"unknown encoding":     {clean, Options{Encoding: "ansi"}, `"ansi" is not a character set`},
		"two phone headers":    {content: "phone,mobile\n13800138000,13900139000\n", says: "--phone-column"},
		"two bare columns":     {content: "13800138000,13900139000\n", says: "columns 1 and 2"},
		"numbers of any kind":  {content: "account,name\n13800138000,Ann\n", says: "--phone-column"},
		"no such phone column": {clean, Options{PhoneColumn: "handy"}, `there is no column "handy"`},
		"old workbook":         {content: "\xd0\xcf\x11\xe0\xa1\xb1", says: "old .xls workbook"},
		"cut workbook":         {content: "PK\x03\x04\x14", says: "cannot be read as an xlsx workbook"},
		"sheet of a CSV":       {clean, Options{Sheet: "March"}, "--sheet is for a workbook"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := readAll(saved(t, c.content), c.Options)
			require.ErrorContains(t, err, c.says)
		})
	}
}

func TestRowsHaveTheirLinesAndTheirOwnFaults(t *testing.T) {
	_, rows, err := readAll(saved(t, `Customers

phone,name
13800138000,"two
lines"
13800138001,Lee, Ann
13800138002,5" nail

13800138003,fine
13800138004,"never closed
13800138005,swallowed
`), Options{})
	require.NoError(t, err)
	var lines []int
	for _, row := range rows {
		lines = append(lines, row.Line)
	}
	require.Equal(t, []int{4, 6, 7, 9, 10}, lines)
	require.Equal(t, Row{Line: 4, Cells: []string{"13800138000", "two\nlines"}}, rows[0])
	require.ErrorContains(t, rows[1].Fault, "3 cells and the header has 2")
	require.ErrorContains(t, rows[2].Fault, "a quote is out of place")
	require.NoError(t, rows[3].Fault)
	require.ErrorContains(t, rows[4].Fault, "down to line 11")
}

func TestABadFirstNumberIsNotTakenForATitle(t *testing.T) {
	for _, first := range []string{"1.38E+10", "138OO138000"} {
		layout, rows, err := readAll(saved(t, "March\n"+first+"\n13800138001\n"), Options{})
		require.NoError(t, err)
		require.Nil(t, layout.Header)
		require.Equal(t, []Row{{Line: 2, Cells: []string{first}}, {Line: 3, Cells: []string{"13800138001"}}}, rows)
	}
}
