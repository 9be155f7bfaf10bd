package admin_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

func (w *world) listed(list string) (numbers []string) {
	for _, each := range items[struct{ Number string }](w, "/admin/lists/"+list) {
		numbers = append(numbers, each.Number)
	}
	return numbers
}

func TestEachListTakesEffect(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		hello := draft{To: phone, Text: "hello"}
		w.do("POST /admin/lists/blocked/add?tenant=shop", phone)
		refused(t, w.offer("shop", hello), http.StatusForbidden, "blocked")
		succeeded(t, w.offer("bank", hello))
		w.do("POST /admin/lists/blocked/add", "138 0013 8000")
		refused(t, w.offer("bank", hello), http.StatusForbidden, "blocked")
		assert.True(t, get[struct{ Listed bool }](w, "/admin/lists/blocked?number="+phone).Listed)
		w.do("POST /admin/lists/blocked/remove", phone)

		w.do("POST /admin/lists/opt-outs/add?tenant=bank", phone)
		succeeded(t, w.offer("bank", hello))
		refused(t, w.offer("bank", draft{To: phone, Text: "offer", Class: "marketing"}), http.StatusForbidden, "opted_out")

		w.do("POST /admin/lists/ported/add", "13800138000,unicom")
		w.do("POST /admin/lists/ported/add", "运营商,手机号\n中国电信,13900139000")
		assert.Equal(t, "unicom", get[explanation](w, "/admin/route?to="+phone).Carrier)
		assert.Equal(t, "telecom", get[explanation](w, "/admin/route?to="+otherPhone).Carrier)
		refused(t, w.as("operator", "POST /admin/lists/ported/add", phone), http.StatusUnprocessableEntity, "bad_lines")
		refused(t, w.as("operator", "POST /admin/lists/opt-outs/add", phone), http.StatusBadRequest, "bad_request")
		refused(t, w.as("operator", "POST /admin/lists/blocked/add?tenant=shpo", phone), http.StatusNotFound, "not_found")
	})
}

func TestAListIsReadAsSpreadsheetsSaveIt(t *testing.T) {
	const chinese = "姓名,手机号\n张三,13800138000\n李四,13900139000\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(chinese)
	gb18030, _ := simplifiedchinese.GB18030.NewEncoder().String(chinese)
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetCol("Sheet1", "B2", &[]int{13800138000, 13900139000}))
	xlsx, err := book.WriteToBuffer()
	require.NoError(t, err)

	story(t, func(t *testing.T, w *world) {
		for name, file := range map[string]struct{ query, body string }{
			"BOM and CRLF":   {"", "\uFEFF13800138000\r\n\r\n13900139000\r\n"},
			"CR":             {"", "13800138000,Ann\r13900139000,Bo\r"},
			"semicolons":     {"", "Complaints 2027;\n;\nPHONE;Name\n13800138000;Ann\n'13900139000;Bo\n"},
			"UTF-16":         {"", utf16},
			"GB18030":        {"encoding=gb18030", gb18030},
			"xlsx":           {"", xlsx.String()},
			"named columns":  {"columns=account,phone", "13700137000,13800138000\n13700137001,13900139000"},
			"a named column": {"phone_column=B", "A,B\n13700137000,13800138000\n13700137001,13900139000"},
		} {
			w.do("POST /admin/lists/blocked/add?"+file.query, file.body)
			assert.Equal(t, []string{phone, otherPhone}, w.listed("blocked"), name)
			w.do("POST /admin/lists/blocked/remove?"+file.query, file.body)
		}
		for body, advice := range map[string]string{
			gb18030: "encoding=gb18030", "13800138000,13900139000": "phone_column=1", "": "no column of phone numbers",
			"--sheet,name\n13800138000,Ann": `["--sheet" "name"] has the phone numbers, with phone_column`,
		} {
			assert.Contains(t, refused(t, w.as("operator", "POST /admin/lists/blocked/add", body), http.StatusBadRequest, "bad_request"), advice)
		}
		assert.Empty(t, w.listed("blocked"))
	})
}

func TestABadLineStopsAllUnlessItIsSkipped(t *testing.T) {
	const body = "13800138000\n1.39E+10\n"
	story(t, func(t *testing.T, w *world) {
		assert.Contains(t, refused(t, w.as("operator", "POST /admin/lists/blocked/add", body), http.StatusUnprocessableEntity, "bad_lines"), "line 2")
		assert.Empty(t, w.listed("blocked"))
		assert.Regexp(t, `"applied":1,.*"bad_count":1,`, string(w.do("POST /admin/lists/blocked/add?skip_bad=true", body).Body))
		assert.Equal(t, []string{phone}, w.listed("blocked"))
	})
}
