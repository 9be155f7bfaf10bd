package mailing

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

var textHeaders = strings.Fields("text message content body sms 内容 短信内容 短信 內容 簡訊內容")

// content makes a row into a message.
type content struct {
	// common is what all the messages share.
	common view.Draft
	phone  int
	// literals surround the variables of a text that is filled in here. A template has none.
	literals   []string
	variables  []variable
	allowEmpty bool
	spell      func(sheet.Option, string) string
	// ownTexts is true when each row has its whole text.
	ownTexts bool
	// addresses has the columns that are named for a medium, when there is a plan.
	addresses map[medium.Medium]int
	// weight is about what the gateway adds to each recipient's text, in the media other than SMS.
	weight int
}

// variable is filled from a column or, when that is negative, with a value for all rows.
type variable struct {
	name   string
	column int
	value  string
}

func newContent(ctx context.Context, gateway Gateway, layout *sheet.Layout, o *Options) (*content, error) {
	c := &content{common: o.Draft, phone: layout.Phone, allowEmpty: o.AllowEmpty, spell: o.spell(), addresses: map[medium.Medium]int{}}
	c.common.Text, c.common.Variables = "", nil
	if c.common.Class == nil && c.common.Template == "" {
		c.common.Class = new(model.Marketing)
	}
	var names []string
	planned := o.Draft.Plan != ""
	if planned || o.Draft.Medium != nil {
		c.weight = len(o.Draft.Text) + len(o.Draft.Subject) + len(o.Draft.HTML)
	}
	switch {
	case o.Draft.Template != "":
		template, err := gateway.Template(ctx, o.Draft.Template)
		if err != nil {
			return nil, sheet.Needs(Template, "template %q: %w", o.Draft.Template, err)
		}
		names, planned = template.Variables, planned || template.Plan != "" && o.Draft.Medium == nil
		for _, body := range template.Bodies {
			c.weight += len(body.Subject) + len(body.Text) + len(body.HTML) + len(body.URL)
		}
	case o.Draft.Text != "":
		if err := checkBraces(o.Draft.Text, layout); err != nil {
			return nil, err
		}
		c.literals, names = catalog.SplitVariables(o.Draft.Text)
	default:
		column, err := layout.Column(textHeaders...)
		if err != nil {
			return nil, sheet.Needs(Text, "give %s or %s, or each row's own text: %w", c.spell(Template, ""), c.spell(Text, ""), err)
		}
		c.literals, c.variables, c.ownTexts = []string{"", ""}, []variable{{name: "text", column: column}}, true
	}
	for _, in := range medium.All() {
		if column, err := layout.Column(in.String()); planned && !in.UsesPhone() && err == nil && column != c.phone {
			c.addresses[in] = column
		}
	}
	return c, c.bind(names, layout, o.Draft.Variables)
}

// bind gives each variable its value for all rows, or else its column.
func (c *content) bind(names []string, layout *sheet.Layout, values map[string]string) error {
	for name := range values {
		if !slices.Contains(names, name) {
			return sheet.Needs(Variables, "%s: the text has no variable {%s}", c.spell(Variables, name), name)
		}
	}
	for _, name := range names {
		v := variable{name: name, column: -1}
		var given bool
		var err error
		if v.value, given = values[name]; !given {
			if v.column, err = layout.Column(name); err != nil {
				return sheet.Needs(Variables, "the variable {%s} needs a column, or a value with %s: %w", name, c.spell(Variables, ""), err)
			}
		}
		c.variables = append(c.variables, v)
	}
	return nil
}

var braced = regexp.MustCompile(`[{｛]+([^{}｛｝]+)[}｝]+`)

// VariableFor returns the name by which a text takes a column, given its header.
func VariableFor(header string) string {
	return strings.Join(strings.FieldsFunc(header, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' }), "_")
}

// checkBraces refuses a column's name in a form that is no variable, such as {First Name}
// or {{name}}. Everybody would get the braces.
func checkBraces(text string, layout *sheet.Layout) error {
	for _, match := range braced.FindAllStringSubmatch(text, -1) {
		meant := "{" + VariableFor(match[1]) + "}"
		if _, err := layout.Column(match[1]); err == nil && meant != "{}" && match[0] != meant {
			return sheet.Needs(Text, "%s in the text is not a variable; write %s", match[0], meant)
		}
	}
	return nil
}

// derivedID depends on nothing of the file, which may be renamed, corrected or saved
// in another format between two runs.
func derivedID(d *view.Draft) string {
	switch {
	case d.Template != "":
		return d.Template
	case d.Text != "":
		digest := sha256.Sum256([]byte(d.Text))
		return fmt.Sprintf("text-%x", digest[:6])
	}
	return "texts"
}

// number returns a row's recipient as it is written. The gateway judges the rest of its form.
func (c *content) number(row *sheet.Row) (string, error) {
	if row.Fault != nil {
		return "", row.Fault
	}
	number := sheet.Phone(row.Cell(c.phone))
	if number == "" && c.common.Medium != nil && !c.common.Medium.UsesPhone() {
		return "", errors.New("the address is empty")
	}
	if number == "" {
		return "", errors.New("the phone number is empty")
	}
	return number, nil
}

// uniform reports whether every row gets the same message.
func (c *content) uniform() bool {
	for _, v := range c.variables {
		if v.column >= 0 {
			return false
		}
	}
	return len(c.addresses) == 0
}

// draft returns a row's message, without its recipient.
func (c *content) draft(row *sheet.Row) (view.Draft, error) {
	d := c.common
	if c.literals == nil && len(c.variables) > 0 {
		d.Variables = make(map[string]string, len(c.variables))
	}
	if len(c.addresses) > 0 {
		d.Addresses = make(map[medium.Medium]string, len(c.addresses))
	}
	for in, column := range c.addresses {
		if address := row.Cell(column); address != "" && !sheet.Missing(address) {
			d.Addresses[in] = address
		}
	}
	var text strings.Builder
	for i := range c.variables {
		value, err := c.value(&c.variables[i], row)
		if err != nil {
			return d, err
		}
		if c.literals == nil {
			d.Variables[c.variables[i].name] = value
		} else {
			text.WriteString(c.literals[i])
			text.WriteString(value)
		}
	}
	if c.literals != nil {
		text.WriteString(c.literals[len(c.variables)])
		d.Text = text.String()
	}
	return d, nil
}

// digest is the same for drafts that make the same text.
func (c *content) digest(d *view.Draft) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(d.Text))
	for i := range c.variables {
		hash.Write([]byte(d.Variables[c.variables[i].name]))
		hash.Write([]byte{0})
	}
	return hash.Sum64()
}

func (c *content) value(v *variable, row *sheet.Row) (string, error) {
	if v.column < 0 {
		return v.value, nil
	}
	switch value := row.Cell(v.column); {
	case value == "" && !c.allowEmpty:
		return "", fmt.Errorf("%s is empty; %s sends such rows", v.name, c.spell(AllowEmpty, ""))
	case sheet.Missing(value) && c.allowEmpty:
		return "", nil
	case sheet.Missing(value):
		return "", fmt.Errorf("%s is %s, which stands for no value; %s sends such rows without it", v.name, value, c.spell(AllowEmpty, ""))
	case sheet.Damaged(value):
		return "", fmt.Errorf("%s is %s: %w", v.name, value, phone.ErrSpreadsheet)
	case sheet.Failed(value):
		return "", fmt.Errorf("%s is %s, the error of a formula", v.name, value)
	default:
		return value, nil
	}
}
