package webhook

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/valyala/fasthttp"
)

// post writes a reply as Kannel's post-url does: the text is the body, and the rest is in headers.
func (e *escapes) post(request *fasthttp.Request) {
	request.Header.SetMethod(http.MethodPost)
	request.Header.SetContentType([...]string{`text/plain; charset="UTF-8"`, "application/octet-stream", `text/plain; charset="UTF-16BE"`}[e.coding])
	request.SetBodyString(e.coded(e.body))
	for _, header := range [...]struct{ title, value string }{
		{"From", e.phone}, {"To", e.ours}, {"Time", e.value("t")}, {"SMSC", e.link},
		{"UDH", upperHex(e.value("u"))}, {"Coding", e.value("c")}, {"MClass", e.value("m")}, {"MWI", e.value("M")},
		{"Alt-DCS", "0"}, {"Compress", "0"}, {"PID", strconv.Itoa(int(e.Content.Marks.PID))}, {"Service", e.value("n")}, {"BInfo", e.value("B")}, {"Meta-Data", e.metaData()},
	} {
		value := header.value
		if strings.ContainsFunc(value, unicode.IsControl) { // A sender's name can hold anything.
			value = url.QueryEscape(value)
		}
		if value != "" && value != "-1" {
			request.Header.Set("X-Kannel-"+header.title, value)
		}
	}
}
