package pricefile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

func saved(t *testing.T, content string) *os.File {
	path := filepath.Join(t.TempDir(), "list")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	file, err := os.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

// read writes what a file gives, like "234-15=0.04@2027-03-01T00:00 bad:3", or the option that it needs, like "?decimal".
func read(t *testing.T, content string, o Options) string {
	o.Spell, o.OwnersCurrency, o.Zone, o.Networks = sheet.AsFlag, cmp.Or(o.OwnersCurrency, "EUR"), time.UTC, new(tariff.Networks)
	o.Now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	list, reading, err := ReadPrices(saved(t, content), o)
	if doubt, ok := errors.AsType[*AmbiguityError](err); ok {
		return "?" + string(doubt.Option)
	} else if err != nil {
		return err.Error()
	}
	dated := func(from time.Time) string {
		if from.IsZero() {
			return ""
		}
		return from.Format("@2006-01-02T15:04")
	}
	all := []string{dated(list.From)}
	for _, row := range list.Rows {
		all = append(all, row.String()+"="+tariff.Written(row.Price)+dated(row.From))
	}
	for _, bad := range reading.Bad {
		all = append(all, fmt.Sprint("bad:", bad.Line))
	}
	return strings.TrimSpace(strings.Join(all, " "))
}

func TestPricesAreReadAsTheyAreWritten(t *testing.T) {
	for cell, want := range map[string]string{
		"0.045": "0.045", "0,045": "0.045", ",045": "0.045", "€0,045": "0.045", "0,045 €": "0.045", "EUR 0.045": "0.045", "０.０４５": "0.045", "4.5E-02": "0.045",
		"1.234,5": "1234.5", "1,234.5": "1234.5", "1 234,5": "1234.5", "1'234.5": "1234.5", "0.0450004": "0.045", "0": "0",
	} {
		assert.Equal(t, "234="+want, read(t, "mcc;price\n234;"+cell, Options{}), cell)
	}
	for _, cell := range []string{"", "-0.04", "(0.04)", "n/a", "#N/A", "0.04-0.05", "1.2.3", "4.5%", "4.5 ct", "0.0000001", "1e12"} {
		assert.Equal(t, "bad:2", read(t, "mcc;price\n234;"+cell, Options{}), cell)
	}
}

func TestWhatCanBeReadInTwoWaysIsNamed(t *testing.T) {
	for _, c := range []struct {
		file, needs string
		settled     Options
		want        string
	}{
		{"mcc;price\n234;1,234", "?decimal", Options{Decimal: ','}, "234=1.234"},
		{"mcc;price\n234;1.234", "?decimal", Options{Decimal: ','}, "234=1234"},
		{"mcc,price,date\n234,1,03/04/2027", "?date_order", Options{DateOrder: MonthFirst}, "234=1@2027-03-04T00:00"},
		{"mcc,price,cost\n234,1,2", "?price_column", Options{PriceColumn: "Cost"}, "234=2"},
		{"mcc,price\n234,$1", "?currency", Options{OwnersCurrency: "USD"}, "234=1"},
		{"Effective week 12\nmcc,price\n234,1", "?from", Options{From: "2027-03-22 08:00 +08:00"}, "@2027-03-22T00:00 234=1"},
	} {
		assert.Equal(t, c.needs, read(t, c.file, Options{}), c.file)
		assert.Equal(t, c.want, read(t, c.file, c.settled), c.file)
	}
	assert.Equal(t, "?currency", read(t, "mcc,price\n234,$1", Options{OwnersCurrency: "CAD"}))
	assert.Equal(t, "234=1", read(t, "mcc,price\n234,$1", Options{OwnersCurrency: "CAD", Currency: "cad"}))
	assert.Equal(t, "?currency", read(t, "All prices in USD\nmcc,price\n234,1", Options{}))
	assert.Contains(t, read(t, "mcc,price (cents)\n234,4.5", Options{PriceColumn: "price (cents)"}), "not to be in whole EUR")
}

func TestSuppliersLayoutsAreRead(t *testing.T) {
	for file, want := range map[string]string{
		"mcc;price\n234;1,234\n262;0,5":                                                                            "234=1.234 262=0.5",
		"mcc,price,date\n234,1,03/04/2027\n262,1,13/04/2027":                                                       "234=1@2027-04-03T00:00 262=1@2027-04-13T00:00",
		"Rates,Effective 1 March 2027\n\nMCC,MNC,Old price,New price (EUR)\n262,1,0.1,0.2":                         "@2027-03-01T00:00 262-01=0.2",
		"Country,Operator,MCC,MNC,Rate\nUK,Three,234,15/20,1\nUK,All others,234,,2":                                "234=2 234-15=1 234-20=1",
		"国家,运营商,单价,生效日期\n中国,中国移动,0.03,2031年3月1日\n其他,,0.5,2031年3月1日":                                                "@2031-03-01T00:00 every number=0.5@2031-03-01T00:00 CN mobile=0.03@2031-03-01T00:00",
		"Dial code,Prefix,Price\n44,7700,1\n44,07701,2":                                                            "+447700=1 +447701=2",
		"MCCMNC,Price,Status,Effective date (GMT+8)\n23415,,Removed,2027-03-01\n310260.0,1,New,2027-03-01":         "234-15=@2027-02-28T16:00 310-260=1@2027-02-28T16:00",
		"mcc,mnc,price\n234,15,1\n234,15,1\n234,15,2\n,15,1\nPrices exclude VAT and may change without any notice": "234-15=1 bad:4 bad:5",
		"mcc,mnc,price\n234,15,0,045":                                                                              "bad:2",
	} {
		assert.Equal(t, want, read(t, file, Options{}), file)
	}
}

func TestAWorkbookGivesTheValuesThatItsFormatsHide(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]string{"MCCMNC", "Price", "Valid from"}))
	require.NoError(t, book.SetSheetRow("Sheet1", "A2", &[]any{23415, 0.0455, time.Date(2027, 3, 4, 0, 0, 0, 0, time.UTC)}))
	require.NoError(t, book.SetSheetRow("Sheet1", "A3", &[]any{26201, 1.234}))
	for cell, format := range map[string]string{"A2": "#,##0", "B2": `0.00 "€"`, "C2": "mm/dd/yy"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", cell, cell, style))
	}
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	assert.Equal(t, "262-01=1.234 234-15=0.0455@2027-03-04T00:00", read(t, content.String(), Options{}))
}

func TestATableOfNetworksRefusesNationalAndContradictoryPrefixes(t *testing.T) {
	ranges, left, err := ReadNetworks(saved(t, "Prefix;MCC;MNC;Operator\n+44 7700;234;15;Vodafone\n7701;234;10;O2\n447700;234;10;O2\n4915x;;;Telekom"), sheet.Options{})
	require.NoError(t, err)
	assert.Equal(t, "[{ Telekom [4915]} {234-15 Vodafone [447700]}]", fmt.Sprint(ranges.Holders()))
	require.Len(t, left.Bad, 2)
	assert.Contains(t, left.Bad[0].Error, "from the calling code on")
	assert.Contains(t, left.Bad[1].Error, "an earlier line")
}
