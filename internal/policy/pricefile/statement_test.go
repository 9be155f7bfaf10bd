package pricefile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// charges reads a statement in CNY as "id day parts amount", and gives its first bad line as an error.
func charges(t *testing.T, content string, o pricefile.StatementOptions) (rows []string, _ error) {
	path := filepath.Join(t.TempDir(), "statement")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	o.Spell, o.UsualZone, o.Currency = sheet.AsFlag, time.UTC, "CNY"
	s, err := pricefile.ReadStatement(file, o)
	if err != nil {
		return nil, err
	}
	if s.BadCount > 0 {
		return nil, fmt.Errorf("line %d: %s", s.Bad[0].Line, s.Bad[0].Error)
	}
	for _, c := range s.Charges {
		rows = append(rows, fmt.Sprintf("%s %v %d %v", c.ID, c.Day, c.Parts, c.Amount))
	}
	return rows, nil
}

func workbookOf(t *testing.T, rows ...[]any) string {
	book := excelize.NewFile()
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func TestAStatementReadsTheSameHoweverItIsSaved(t *testing.T) {
	const long = "1234567890123456789"
	chinese, err := simplifiedchinese.GB18030.NewEncoder().String("三月短信账单\n序号,消息ID,发送时间,计费条数,单价（元）\n1," + long + ",2027年3月1日 08:00,1,0.041\n2,123456789012,2027年3月13日 23:59,3,0.041\n合计,,,4,\n")
	require.NoError(t, err)
	march := func(day int) time.Time { return time.Date(2027, 3, day, 8, 0, 0, 0, time.UTC) }
	for name, file := range map[string]struct{ content, encoding string }{
		"clean":   {content: "message_id,date,parts,amount\n" + long + ",2027-03-01,1,0.041\n123456789012,2027-03-13,3,0.123\n"},
		"German":  {content: "Datum;01.04.2027\nID;4711\n\nMsgId;Datum;Anzahl;Betrag\r\n'" + long + ";01.03.2027;1,00;0,041 ¥\r\n 123456789012 ;13.03.2027;3,00;0,123 ¥\r\n;;;\r\nSumme;;4;0,164\r\n"},
		"US":      {content: "\ufeffSid\tDate Sent\tSegments\tCost (CNY)\n" + long + "\t3/1/2027 1:00 PM\t1\t.041\n123456789012\t3/13/2027 11:59 PM\t3\t.123\nGrand total\t\t4\t.164\n"},
		"offsets": {content: "id,time,parts,price per SMS\n" + long + ",2027-03-02T07:59:00+08:00,1,0.041\n123456789012.0,2027-03-13T23:59:59Z,3,0.041\n"},
		"Chinese": {chinese, "gb18030"},
		"xlsx":    {content: workbookOf(t, []any{"Statement"}, []any{"Message ID", "Date", "Parts", "Amount"}, []any{long, march(1), 1, 0.041}, []any{123456789012, march(13), 3, 0.041 * 3}, []any{nil, "Total", 4, 0.164})},
	} {
		got, err := charges(t, file.content, pricefile.StatementOptions{Options: sheet.Options{Encoding: file.encoding}})
		if assert.NoError(t, err, name) {
			assert.Equal(t, []string{long + " 2027-03-01 1 0.041", "123456789012 2027-03-13 3 0.123"}, got, name)
		}
	}
}

func TestDailyTotalsHaveThousands(t *testing.T) {
	for _, content := range []string{"Day;Quantity;Total\n2027-03-01;41.000;1.230,50\n", "Day,Quantity,Total\n20270301,\"41,000\",\"¥1,230.50\"\n", "日期,发送量,金额\n2027/3/1,41 000,1230.5元\n"} {
		got, err := charges(t, content, pricefile.StatementOptions{})
		require.NoError(t, err, content)
		assert.Equal(t, []string{" 2027-03-01 41000 1230.5"}, got)
	}
}

func TestWhatAStatementLeavesOpenIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"id,amount\n1.23E+18,0.1\n":                                       "line 2: a spreadsheet has turned the id",
		"id;amount\n1,23457E+18;0,1\n":                                    "line 2: a spreadsheet has turned the id",
		"id,amount\n1234567890123450000,0.1\n":                            "rounded them to 15 digits",
		workbookOf(t, []any{"id"}, []any{float64(1234567890123456789)}):   "a spreadsheet has",
		"id,amount\n,0.1\n":                                               "line 2: it has no id",
		"id,amount\nm1,-0.1\n":                                            "--negative charges",
		"id,amount\nm1,0.1 €\n":                                           "is in €, and would be compared with costs in CNY",
		"id,amount,currency\nm1,0.1,CNY\nm2,0.1,USD\n":                    "line 3: the statement is in USD",
		"id,金额（分）\nm1,4\n":                                                "not to be in whole CNY",
		"id,parts\nm1,1.5\n":                                              "not a count",
		"date,count,price\n2027-03-01,40,1.2\n":                           "--price-column price for a part, or --amount-column price for the row",
		"date,count\n03/04/2027,40\n":                                     "--date-order dmy",
		"date,count\n2027-02-30,40\n":                                     "line 2: there is no such date",
		"date;amount\n2027-03-01;1,234\n":                                 "--decimal comma",
		"date,count,quantity\n2027-03-01,4,5\n":                           "--count-column",
		"date,count,unit price\n2027-03-01,9999999999,999999999\n":        "more than can be counted",
		"when,how many\n2027-03-01,4\n":                                   "--date-column",
		"id,amount\n":                                                     "nothing below its header",
		workbookOf(t, []any{"date", "count"}, []any{"2027-03-01", 1.125}): "not a count",
	} {
		_, err := charges(t, content, pricefile.StatementOptions{})
		assert.ErrorContains(t, err, want)
	}
}

func TestCreditsAreReadHoweverTheyAreWritten(t *testing.T) {
	files := []string{"id,parts,unit price\nm1,2,0.25\nm2,-2,0.25\n", workbookOf(t, []any{"id", "parts", "amount"}, []any{"m1", 2, 0.5}, []any{"m2", -2, -0.5})}
	for _, credit := range []string{"2;-0.5", "-2;-0.50", "2;−0.5", "2;(0.50)", "(2);¥ (0.5)", "2;-¥0.5", "2;CNY -0.5", "2;0.5-", "2;0.50 CR"} {
		files = append(files, "id;parts;amount\nm1;2;0.5\nm2;"+credit+"\n")
	}
	for _, content := range files {
		got, err := charges(t, content, pricefile.StatementOptions{})
		require.NoError(t, err, content)
		require.Len(t, got, 2)
		assert.Regexp(t, "^m1 .* 2 0.5$", got[0], content)
		assert.Regexp(t, "^m2 .* -2 -0.5$", got[1], content)
	}
}
