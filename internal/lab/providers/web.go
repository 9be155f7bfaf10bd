package providers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// answers are a provider's statuses and bodies, by fate. $ID stands for the message's.
type answers map[Fate]answer

type answer struct {
	status int
	body   string
}

// respond takes a message, and answers as its fate asks.
func (p *Provider) respond(w http.ResponseWriter, m *Message, by answers) {
	if !p.take(m) {
		panic(http.ErrAbortHandler)
	}
	chosen := cmp.Or(by[m.Fate], by[Refused])
	if m.Fate.taken() {
		chosen = by[Delivered]
	}
	chosen.write(w, m.ID)
}

func (a answer) write(w http.ResponseWriter, id string) {
	w.Header().Set("Apns-Id", id)
	w.WriteHeader(a.status)
	_, _ = io.WriteString(w, strings.ReplaceAll(a.body, "$ID", id)) // The gateway may have given up.
}

// call makes a callback. headers are names and values.
func (p *Provider) call(method, target, body string, headers ...string) error {
	request, err := http.NewRequestWithContext(p.ctx, method, target, strings.NewReader(body))
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := p.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
		return fmt.Errorf("the callback was answered with %s", response.Status)
	}
	return err
}

func (p *Provider) postForm(target string, form url.Values, headers ...string) error {
	return p.call(http.MethodPost, target, form.Encode(), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

func (p *Provider) postJSON(target, body string) error {
	return p.call(http.MethodPost, target, body, "Content-Type", "application/json")
}

func quoted(text string) []byte {
	encoded, _ := json.Marshal(text) // Strings always encode.
	return encoded
}

// outcome chooses the word for a message's receipt.
func (m *Message) outcome(delivered, undelivered string) string {
	if m.Fate == Undelivered {
		return undelivered
	}
	return delivered
}

func readJSON(r *http.Request) gjson.Result {
	body, _ := io.ReadAll(r.Body) // What is cut short has no fields.
	return gjson.ParseBytes(body)
}

func texts(object gjson.Result, within string) map[string]string {
	all := map[string]string{}
	for name, value := range object.Map() {
		if within != "" {
			value = value.Get(within)
		}
		all[name] = value.String()
	}
	return all
}

func fixed(keys string) func(*Provider) string { return func(*Provider) string { return keys } }
