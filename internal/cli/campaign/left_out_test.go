package campaign

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func TestRowsThatAWorkbookHidesAreLeftOutAndCounted(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		book := excelize.NewFile()
		defer book.Close()
		_, err := book.NewSheet("Former")
		require.NoError(t, err)
		require.NoError(t, book.SetCellValue("Former", "A1", 13900139000))
		require.NoError(t, book.SetSheetVisible("Former", false))
		// The list has no header and begins below empty rows, with a hidden one.
		for line := 3; line <= 7; line++ {
			require.NoError(t, book.SetCellValue("Sheet1", fmt.Sprint("A", line), 13800138000+line))
		}
		require.NoError(t, book.AutoFilter("Sheet1", "A4:A7", nil))
		require.NoError(t, book.SetRowVisible("Sheet1", 3, false))
		require.NoError(t, book.SetRowVisible("Sheet1", 5, false))
		require.NoError(t, book.SetRowVisible("Sheet1", 7, false))
		o := s.rent("")
		o.Path = filepath.Join(t.TempDir(), "list.xlsx")
		require.NoError(t, book.SaveAs(o.Path))

		out := s.send(o)
		require.ElementsMatch(t, []string{"8613800138004 Rent is due", "8613800138006 Rent is due"}, s.arrived())
		require.Contains(t, out, "\n5 rows: 2 messages in 2 parts, 3 hidden. Price")
		require.Contains(t, out, "Accepted from 5 rows: 2 messages in 2 parts, 3 hidden")
		require.Contains(t, out, `The hidden sheet "Former" is left out`)
	})
}

func TestASecondNumberOnALineMakesItBad(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		_, notes, err := s.run(&Console{}, s.rent("13800138000\n13800138055,13800138056\n"))
		require.ErrorContains(t, err, "1 bad row")
		require.Regexp(t, "line 2: .*second phone number", notes)
		require.Equal(t, []string{"8613800138000 Rent is due"}, s.arrived())
	})
}

func TestALengthThatTheCountryDoesNotHaveIsABadRow(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		_, notes, err := s.run(&Console{}, s.rent("phone\n13800138000\n1380013800\n138001380001\n+4477009001234\n"))
		require.ErrorContains(t, err, "3 bad rows")
		require.Regexp(t, "line 3: .*\nline 4: .*\nline 5: ", notes)
		require.Equal(t, []string{"8613800138000 Rent is due"}, s.arrived())
	})
}

func TestAnExportsMarkForNoValueIsNotSentAsAName(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		_, notes, err := s.run(&Console{}, s.offer("phone,name\n13800138000,NULL\n13800138001,NaN\n13800138002,\\N\n13800138003,Nan\n"))
		require.ErrorContains(t, err, "3 bad rows")
		require.Contains(t, notes, "line 2: 13800138000: name is NULL")
		require.Equal(t, []string{"8613800138003 Hi Nan"}, s.arrived())
	})
}
