// Package generic is a supplier that speaks HTTP in the way that its configuration describes.
package generic

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"dario.cat/mergo"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Protocol is "http".
var Protocol = &supplier.Protocol{
	Name: "http", Window: 64,
	NewOptions: func() supplier.Options { return new(options) },
	New: func(a *supplier.Account) supplier.Supplier {
		described, _ := a.Options.(*options).compile() // Validate has done so.
		return &client{supplier.NewWeb(a), a, described}
	},
}

type options struct {
	supplier.Common `key:",inline"`
	// Preset names the description that the other keys add to.
	Preset        string          `key:"preset"`
	Media         []medium.Medium `key:"media"`
	TemplatesOnly bool            `key:"templates_only"`
	// Binary says that the request carries a binary SMS and its header.
	Binary bool `key:"binary"`
	// Secrets are for templates to use, beside the account's login and password.
	Secrets map[string]secret.Text `key:"secrets"`

	Request  requestOptions `key:"request"`
	Answer   answerOptions  `key:"answer"`
	Receipts receiptOptions `key:"receipts"`
	Replies  replyOptions   `key:"replies"`
	// Verify checks a callback's own signature, beside the secret in its URL.
	Verify struct {
		Given  string `key:"given"`
		Wanted string `key:"wanted"`
	} `key:"verify"`
	Poll struct {
		Every   time.Duration  `key:"every"`
		Request requestOptions `key:"request"`
	} `key:"poll"`
}

// requestOptions are templates. The body is one of Form, JSON, XML and Body.
type requestOptions struct {
	Method  string            `key:"method"`
	Path    string            `key:"path"`
	Query   map[string]string `key:"query"`
	Headers map[string]string `key:"headers"`
	Form    map[string]string `key:"form"`
	JSON    string            `key:"json"`
	XML     string            `key:"xml"`
	Body    string            `key:"body"`
	// Wrap replaces the body, which it has as .Body.
	Wrap    string `key:"wrap"`
	Charset string `key:"charset"`
}

// answerOptions, and the fields of the two below, are places in a document.
type answerOptions struct {
	// Without a Code, any status of 2xx is success.
	Code    string   `key:"code"`
	Success []string `key:"success"`
	// Patterns, in place of a Code, are regular expressions for the body. Success is tried first.
	Patterns map[protocol.Result]string `key:"patterns"`
	// ID may be "ours", for a supplier that reports under the one that it was given.
	ID string `key:"id"`
}

// ListOptions say where a callback has its records, and how it is answered.
type ListOptions struct {
	// Within is the field that holds the document, and Each is the list in that.
	Within string `key:"within"`
	Each   string `key:"each"`
	Answer string `key:"answer"`
}

type receiptOptions struct {
	ListOptions `key:",inline"`
	ID          string `key:"id"`
	Status      string `key:"status"`
	Error       string `key:"error"`
	// States has "*" for every other status. Without that, another is progress.
	States map[string]string `key:"states"`
}

type replyOptions struct {
	ListOptions `key:",inline"`
	ID          string `key:"id"`
	From        string `key:"from"`
	To          string `key:"to"`
	Text        string `key:"text"`
	// Charset is where the text's is named. Charsets translates such names, and may say "binary".
	Charset  string            `key:"charset"`
	Charsets map[string]string `key:"charsets"`
	// These number the pieces of a long reply.
	Ref   string `key:"ref"`
	Part  string `key:"part"`
	Parts string `key:"parts"`
}

// Validate also fills in what the preset has and the configuration leaves out.
func (o *options) Validate() error {
	if preset := presets[o.Preset]; preset != nil {
		if err := mergo.Merge(o, preset(o)); err != nil {
			return fmt.Errorf("preset: %w", err)
		}
	} else if o.Preset != "" {
		return fmt.Errorf("preset: there is none named %q; use one of %s", o.Preset, strings.Join(slices.Sorted(maps.Keys(presets)), ", "))
	}
	if len(o.Media) == 0 {
		o.Media = []medium.Medium{medium.SMS}
	}
	if slices.Contains(o.Media, medium.Inbox) {
		return errors.New("media: the inbox is the gateway's own; use a channel of protocol inbox")
	}
	_, err := o.compile()
	return err
}

func (o *options) Traits(callbacks bool) supplier.Traits {
	reports := o.Receipts.ID != "" && (callbacks || o.Poll.Every > 0)
	return supplier.Traits{Media: o.Media, TemplatesOnly: o.TemplatesOnly, Binary: o.Binary, Reports: supplier.OutcomesIf(reports)}
}

// secretName matches the fields in which a fixed value is likely to be a credential.
var secretName = regexp.MustCompile(`(?i)auth|key|token|secret|pass|pwd|cookie`)

func (o *options) Masked() supplier.Options {
	masked := *o
	masked.Secrets = maps.Clone(o.Secrets)
	for name := range masked.Secrets {
		masked.Secrets[name] = supplier.Mask
	}
	for _, fields := range []*map[string]string{&masked.Request.Query, &masked.Request.Headers, &masked.Request.Form} {
		*fields = maps.Clone(*fields)
		for name, value := range *fields {
			if secretName.MatchString(name) && !strings.Contains(value, "{{") {
				(*fields)[name] = supplier.Mask
			}
		}
	}
	return &masked
}
