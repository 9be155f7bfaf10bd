package generic

import (
	"crypto/rand"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// values are what templates read. Its methods work a value out only when one asks for it.
type values struct {
	m       *supplier.Message
	account *supplier.Account
	nonce   string

	// Time and Nonce are the same throughout one request.
	Time    time.Time
	Secrets map[string]string
	// Fields are the query's and the form's other fields, and Body is the body before it is wrapped.
	Fields map[string]string
	Body   string
}

func (v *values) Login() string     { return v.account.Login }
func (v *values) Password() string  { return string(v.account.Password) }
func (v *values) ID() string        { return v.m.Reference }
func (v *values) Medium() string    { return v.m.Medium.String() }
func (v *values) Class() string     { return v.m.Class }
func (v *values) From() string      { return v.m.From }
func (v *values) Extension() string { return v.account.Extension(v.m.From) }
func (v *values) To() string        { return v.m.To }
func (v *values) Digits() string    { return strings.TrimPrefix(v.m.To, "+") }
func (v *values) Text() string      { return v.m.Text }
func (v *values) Unsigned() string  { return v.m.Unsigned() }
func (v *values) Signature() string { return v.m.Signature() }
func (v *values) Spoken() string    { return v.m.Spoken() }
func (v *values) Subject() string   { return v.m.Subject }
func (v *values) HTML() string      { return v.m.HTML }
func (v *values) URL() string       { return v.m.URL }
func (v *values) Language() string  { return v.m.Language }
func (v *values) Binary() bool      { return v.m.Binary }
func (v *values) Template() string  { return v.m.Template }

func (v *values) CountryCode() string { return phone.PlanOf(phone.Country(v.m.To)).Code() }
func (v *values) National() string    { return strings.TrimPrefix(v.Digits(), v.CountryCode()) }

func (v *values) Variables() map[string]string { return v.m.NamedVariables() }
func (v *values) Payload() map[string]string   { return medium.ByName(v.m.Data) }

// Values are the variables in their order.
func (v *values) Values() []string {
	texts := make([]string, len(v.m.Variables))
	for i, variable := range v.m.Variables {
		texts[i] = variable.Text
	}
	return texts
}

func (v *values) Nonce() string {
	if v.nonce == "" {
		v.nonce = rand.Text()
	}
	return v.nonce
}

// Callback is empty when no receipt is wanted.
func (v *values) Callback() string {
	if !v.m.Receipt {
		return ""
	}
	return v.account.CallbackURL
}

// UDH begins with its length.
func (v *values) UDH() string {
	if v.m.Header == "" {
		return ""
	}
	return string([]byte{byte(len(v.m.Header))}) + v.m.Header
}

// Unicode is set for a text that the GSM alphabet cannot hold.
func (v *values) Unicode() bool {
	coding, _ := text.Count(text.Content{Body: v.m.Text, Binary: v.m.Binary}, text.Standard)
	return coding == text.UCS2
}

// ValidSeconds and ValidMinutes are 0 when the supplier is not to be told.
func (v *values) ValidSeconds() int {
	if v.m.ValidUntil.IsZero() {
		return 0
	}
	return max(1, int(v.m.ValidUntil.Sub(v.Time).Seconds()))
}

func (v *values) ValidMinutes() int { return (v.ValidSeconds() + 59) / 60 }
