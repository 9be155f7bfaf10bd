package uploads_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/shortwire-sms/shortwire/internal/cli/campaign"
	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/uploads"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// workbook has one recipient on each sheet.
func workbook(t *testing.T, sheets ...string) string {
	book := excelize.NewFile()
	defer book.Close()
	for i, name := range sheets {
		_, err := book.NewSheet(name)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow(name, "A1", &[]any{"手机号", "Name"}))
		require.NoError(t, book.SetSheetRow(name, "A2", &[]any{13800138000 + i, name}))
	}
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	return saved.String()
}

func TestAnUploadIsPreviewedAsTheCommandPreviewsItsFile(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		api := &client.Client{URL: "http://" + s.node.Config().API.Listen, Key: shopKey,
			HTTP: &http.Client{Transport: &http.Transport{DialContext: s.network.DialContext, DisableKeepAlives: true}}}
		for _, file := range []string{
			people(1200, 7),
			"\uFEFFMay's list\r\n\r\nName;Mobile\r\nAnn;'13800138000\r\nBo;1.38E+10\r\nCy;138 0013 8000\r\nNULL;13800138001\r\n",
			workbook(t, "May"),
		} {
			o := campaign.Options{Path: filepath.Join(t.TempDir(), "list")}
			o.Draft = view.Draft{Text: "Hi {name}", Campaign: "may"}
			require.NoError(t, os.WriteFile(o.Path, []byte(file), 0o600))
			var out, notes bytes.Buffer
			console := campaign.Console{Out: &printout.Output{To: &out, JSON: true}, Notes: &printout.Output{To: &notes, JSON: true}, DryRun: true}
			_ = console.Run(t.Context(), api, o) // Bad rows make it fail.
			var want mailing.Preview
			require.NoError(t, json.Unmarshal(out.Bytes(), &want))
			require.NotZero(t, want.Messages)

			path := s.upload(file)
			require.Equal(t, want, s.preview(path, `{"text": "Hi {name}", "campaign": "may"}`).Preview.Preview)
			skipped := s.skipped(path, 1000)
			require.Len(t, skipped, strings.Count(notes.String(), "\n"))
			for _, row := range skipped {
				require.Contains(t, notes.String(), fmt.Sprintf(`{"line":%d,"to":%q,"code":%q,`, row.Line, row.To, row.Code))
			}
		}
	})
}

func TestTheTableOffersTheChoicesThatAFileNeeds(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		table := func(path string) uploads.Table { return answer[uploads.Table](s, http.StatusOK, "GET", path, "") }
		path := s.upload("Home,Work,First Name,#,Note,note\n13800138000,13900139000,Ann,7,a,b\n")
		columns := []uploads.Column{{Name: "Home", Variable: "Home"}, {Name: "Work", Variable: "Work"}, {Name: "First Name", Variable: "First_Name"},
			{Name: "#", Variable: "4"}, {Name: "Note", Variable: "5"}, {Name: "note", Variable: "6"}}
		rows := []uploads.Row{{Line: 2, Cells: []string{"13800138000", "13900139000", "Ann", "7", "a", "b"}}}
		unsure := table(path + "/table")
		require.Equal(t, []any{"phone_column", columns, rows}, []any{unsure.Problem.Field, unsure.Columns, unsure.Rows})
		require.Equal(t, uploads.Table{Columns: columns, PhoneColumn: 2, Rows: rows}, table(path+"/table?phone_column=2"))
		sample := s.preview(path, `{"phone_column": "2", "text": "{First_Name} {4} {6}"}`).Preview.Samples[0]
		require.Equal(t, "+8613900139000 Ann 7 b", sample.To+" "+sample.Text)

		path = s.upload(workbook(t, "May", "June"))
		unsure = table(path + "/table")
		require.Equal(t, []any{"sheet", []string{"Sheet1", "May", "June"}}, []any{unsure.Problem.Field, unsure.Sheets})
		require.Equal(t, []string{"13800138001", "June"}, table(path + "/table?sheet=June").Rows[0].Cells)

		path = s.upload("phone,name\n13800138000,\xd5\xc5\xc8\xfd\n")
		require.Equal(t, "encoding", table(path+"/table").Problem.Field)
		require.Equal(t, "张三", table(path + "/table?encoding=gb18030").Rows[0].Cells[1])

		require.Equal(t, 2, table(s.upload("name,email\nAnn,ann@example.com\n")+"/table?medium=email").PhoneColumn)
		require.Contains(t, table(s.upload("\xd0\xcf\x11\xe0 and so on")+"/table").Problem.Detail, ".xls")
		require.Equal(t, "bad_file", table(s.upload(workbook(t, "May")[:900])+"/table").Problem.Code)
	})
}

func TestARefusedPreviewNamesTheChoiceToChange(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		path := s.upload(people(3, 3))
		s.preview(path, greeting)
		for choices, want := range map[string]string{
			`{"template": "offer"}`:               "bad_choice template",
			`{"text": "Hi {nmae}"}`:               "bad_choice variables",
			`{"text": "Hi {{name}}"}`:             "bad_choice text",
			``:                                    "bad_choice text",
			`{"text": "Hi", "from": "999"}`:       "sender_not_allowed from",
			`{"text": "Hi", "encoding": "morse"}`: "bad_choice encoding",
			`{"text": "Hi", "phone_column": "telephone"}`: "bad_choice phone_column",
			`{"text": "Hi", "valid_for": -1}`:             "bad_request valid_for",
		} {
			refused := s.preview(path, choices)
			require.Equal(t, uploads.Refused, refused.State, choices)
			require.Equal(t, want, refused.Problem.Code+" "+refused.Problem.Field, choices)
			require.NotContains(t, refused.Problem.Detail, "--")
			require.Empty(t, s.skipped(path, 10))
			s.refused(409, "not_previewed", "POST", path+"/send", "")
		}
		s.refused(400, "bad_request", "POST", path+"/preview", `{"text": "Hi", "template": "offer"}`)
		s.refused(400, "bad_request", "POST", path+"/preview", `{"txet": "Hi"}`)
		require.Equal(t, "no_recipients", s.preview(s.upload("phone,name\n"), greeting).Problem.Code)
		allBad := s.upload(people(2, 1))
		s.preview(allBad, greeting)
		s.refused(409, "no_recipients", "POST", allBad+"/send", "")

		_, err := s.node.Catalog.ApplyForTemplate(t.Context(), catalog.Template{Tenant: "shop", Name: "offer", Text: "{shop} greets {name}", Class: model.Marketing})
		require.NoError(t, err)
		const offer = `{"template": " offer ", "variables": {"shop": "Tea"}}`
		require.Equal(t, "template", s.preview(path, offer).Problem.Field)
		_, err = s.node.Catalog.ReviewTemplate(t.Context(), "operator", "shop", "offer", catalog.Review{Approve: true})
		require.NoError(t, err)
		s.preview(path, offer)
		s.send(path)
		require.ElementsMatch(t, []string{"8613800000001 Tea greets n1", "8613800000002 Tea greets n2"}, s.arrived())
	})
}

func TestSkippedRowsStayTextInASpreadsheet(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		path := s.upload("phone,name\n13800138000,Ann\n\"=SUM(1,2)\",Bo\n+8613800138001,\n")
		s.preview(path, greeting)
		got := s.node.API(s.key, "GET", path+"/skipped?format=csv", "")
		require.Contains(t, got.Header.Get("Content-Disposition"), "attachment")
		require.Regexp(t, "^\uFEFFline,to,code,detail\n3,\"'=SUM\\(1,2\\)\",bad_number,\"\"\"=SUM.*\n4,'\\+8613800138001,bad_row,.*\n$", string(got.Body))
	})
}

func TestAWorkbookIsReadAgainAsItWasReadFirst(t *testing.T) {
	atSite(t, "", func(t *testing.T, s site) {
		book := excelize.NewFile()
		defer book.Close()
		for i, row := range [][]any{{"May's list"}, {"Phone", "Name", "Work"}, {13800138000, "Ann", 13900139000}, {13800138001, "Bo", 13900139001},
			{13800138002, nil, 13900139002}, {13800138003, "Cy", nil, 13700137000}} {
			require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
		}
		require.NoError(t, book.SetRowVisible("Sheet1", 4, false))
		saved, err := book.WriteToBuffer()
		require.NoError(t, err)
		path := s.upload(saved.String())
		table := answer[uploads.Table](s, http.StatusOK, "GET", path+"/table", "")
		first, skipped := s.preview(path, greeting).Preview.Preview, s.skipped(path, 10)
		require.Equal(t, mailing.Tally{Rows: 4, Messages: 1, Parts: 1, Hidden: 1, Bad: 2}, first.Tally)
		require.Equal(t, first, s.preview(path, greeting).Preview.Preview)
		require.Equal(t, skipped, s.skipped(path, 10))
		require.Equal(t, table, answer[uploads.Table](s, http.StatusOK, "GET", path+"/table", ""))

		s.preview(path, `{"text": "Hi {name}", "phone_column": "Work"}`)
		s.send(path)
		require.Equal(t, []string{"8613900139000 Hi Ann"}, s.arrived())
		require.Equal(t, first.Tally, *s.get(path).Progress)
	})
}
