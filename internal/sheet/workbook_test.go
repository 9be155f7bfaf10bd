package sheet

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// formatted is a number with a spreadsheet's format code.
type formatted struct {
	value  float64
	format string
}

// asExcelWrites is a number as it stands in the XML.
type asExcelWrites string

type tab struct {
	name   string
	hidden bool
	rows   [][]any
}

func workbook(t *testing.T, tabs ...tab) string {
	t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	for _, tab := range tabs {
		_, err := book.NewSheet(tab.name)
		require.NoError(t, err)
		for y, row := range tab.rows {
			for x, value := range row {
				setCell(t, book, tab.name, fmt.Sprintf("%c%d", 'A'+x, y+1), value)
			}
		}
		require.NoError(t, book.SetSheetVisible(tab.name, !tab.hidden))
	}
	path := filepath.Join(t.TempDir(), "list.xlsx")
	require.NoError(t, book.SaveAs(path))
	return path
}

func setCell(t *testing.T, book *excelize.File, sheet, cell string, value any) {
	t.Helper()
	if number, ok := value.(asExcelWrites); ok {
		require.NoError(t, book.SetCellDefault(sheet, cell, string(number)))
		return
	}
	if number, ok := value.(formatted); ok {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &number.format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle(sheet, cell, cell, style))
		value = number.value
	}
	require.NoError(t, book.SetCellValue(sheet, cell, value))
}

var customers = tab{name: "Customers", rows: [][]any{
	{nil, "March 2027"}, {}, {nil, "Name", "Mobile"}, {nil, "张三", 13800138000}, {}, {nil, "Zoë Lee ", "+447700900123"},
}}

func TestAWorkbookReadsLikeACleanFile(t *testing.T) {
	path := workbook(t, tab{name: "Notes", rows: [][]any{{"Ask Ann"}}}, customers, tab{name: "Old", hidden: true, rows: customers.rows})
	require.Equal(t, everybody, recipients(t, path, Options{}))
	_, rows, err := readAll(path, Options{})
	require.NoError(t, err)
	require.Equal(t, []int{4, 6}, []int{rows[0].Line, rows[1].Line})
}

func TestOfSeveralListsOneMustBeNamed(t *testing.T) {
	path := workbook(t, tab{name: "Staff", rows: [][]any{{"phone"}, {13900139000}}}, customers)
	_, _, err := readAll(path, Options{})
	require.ErrorContains(t, err, `["Staff" "Customers"] could each be the list`)
	_, _, err = readAll(path, Options{Sheet: "Clients"})
	require.ErrorContains(t, err, `there is no sheet "Clients"`)
	require.Equal(t, everybody, recipients(t, path, Options{Sheet: "customers"}))
}

func TestANumericPhoneKeepsEveryDigitOrStaysDamaged(t *testing.T) {
	for _, c := range []struct {
		cell any
		want string
	}{
		{13800138001, "13800138001"},
		{8613800138001, "8613800138001"},
		{formatted{8613800138001, "General"}, "8613800138001"},
		{formatted{8613800138000, "General"}, "8613800138000"},
		{formatted{13800138001, "0.00E+00"}, "13800138001"},
		{formatted{13800138001, "#,##0"}, "13800138001"},
		{formatted{13800138001, "0.00"}, "13800138001"},
		{formatted{13800138001, "000-0000-0000"}, "138-0013-8001"},
		{formatted{7700900123, "00000000000"}, "07700900123"},
		{formatted{447700900123, `\+0`}, "+447700900123"},
		// These lost their digits in a CSV file, before they were stored.
		{formatted{1.38e10, "0.00E+00"}, "1.38E+10"},
		{formatted{8.6138e12, "General"}, "8.6138E+12"},
		{"1.38E+10", "1.38E+10"},
	} {
		_, rows, err := readAll(workbook(t, tab{name: "List", rows: [][]any{{"phone"}, {c.cell}}}), Options{})
		require.NoError(t, err)
		assert.Equal(t, []Row{{Line: 2, Cells: []string{c.want}}}, rows, "%v", c.cell)
	}
}

func TestOtherCellsReadAsTheyAreShown(t *testing.T) {
	_, rows, err := readAll(workbook(t, tab{name: "List", rows: [][]any{
		{"phone", "due", "amount", "code", "order", "sum", "card"},
		{13800138000, formatted{46447, "yyyy-mm-dd"}, formatted{1234.5, "#,##0.00"}, formatted{7, "0000"}, 202703010001234, asExcelWrites("0.30000000000000004"), asExcelWrites("6.2220212345678899E+18")},
	}}), Options{})
	require.NoError(t, err)
	require.Equal(t, []string{"13800138000", "2027-03-01", "1,234.50", "0007", "202703010001234", "0.3"}, rows[0].Cells[:6])
	require.True(t, Damaged(rows[0].Cells[6]), "a spreadsheet keeps 15 digits of %s", rows[0].Cells[6])
}
