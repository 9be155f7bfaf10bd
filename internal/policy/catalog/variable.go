package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// VariableType says what a template's variable may hold, so that it cannot carry
// a message that nobody approved.
type VariableType string

// The types, which are stored.
const (
	CodeVariable  VariableType = "code"
	ShortVariable VariableType = "short"
	TextVariable  VariableType = "text"
	LinkVariable  VariableType = "link"
	AnyVariable   VariableType = "any"
)

var variableTypes = []VariableType{CodeVariable, ShortVariable, TextVariable, LinkVariable, AnyVariable}

// MaxVariable is the most characters in a value of type text or any.
const MaxVariable = 100

func (t VariableType) maxLength() int {
	switch t {
	case CodeVariable:
		return 16
	case ShortVariable:
		return 20
	case LinkVariable:
		return 200
	}
	return MaxVariable
}

func (t VariableType) allowsLink() bool { return t == LinkVariable || t == AnyVariable }

var (
	errNotCode    = errors.New("it may hold only ASCII letters, digits and hyphens, or digits and spaces")
	errNotOneLink = errors.New("it must be one link, in ASCII and without spaces")
	errHasLink    = errors.New("it may not hold a link")
)

// check never quotes the value, which may be a secret. joined is the value after
// those of the variables that it touches, so that a link cannot be cut in two.
func (t VariableType) check(value, joined string) error {
	switch length := utf8.RuneCountInString(value); {
	case length > t.maxLength():
		return fmt.Errorf("it has %d characters and the limit is %d", length, t.maxLength())
	case t == CodeVariable && !isCode(value):
		return errNotCode
	case t == LinkVariable && strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return errNotOneLink
	case !t.allowsLink() && hasLink(joined):
		return errHasLink
	}
	return nil
}

func isCode(value string) bool {
	spaced := strings.Contains(value, " ")
	return !strings.ContainsFunc(value, func(r rune) bool {
		letter := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		return (r < '0' || r > '9') && r != '-' && r != ' ' && (spaced || !letter)
	})
}

var (
	codeName = regexp.MustCompile(`(?i)^(code|otp|pin|passcode|验证码)$`)
	linkName = regexp.MustCompile(`(?i)url|link|链接|网址`)
)

// defaultType is strictest for the classes that reach a phone that has opted out.
func defaultType(class model.Class, name string) VariableType {
	switch {
	case class == model.Marketing:
		return AnyVariable
	case class == model.OTP && codeName.MatchString(name):
		return CodeVariable
	case class == model.OTP:
		return ShortVariable
	case linkName.MatchString(name):
		return LinkVariable
	}
	return TextVariable
}

// setTypes gives each variable the type that was asked for, or else its default.
func (t *Template) setTypes() error {
	asked := t.Types
	for name, kind := range asked {
		if !slices.Contains(t.Variables, name) {
			return fmt.Errorf("%w: types names %.70q, which is not a variable of the text", ErrInvalid, name)
		}
		if !slices.Contains(variableTypes, kind) {
			return fmt.Errorf("%w: %.30q is not a type of variable; use one of %v", ErrInvalid, kind, variableTypes)
		}
	}
	t.Types = make(map[string]VariableType, len(t.Variables))
	for _, name := range t.Variables {
		t.Types[name] = cmp.Or(asked[name], defaultType(t.Class, name))
	}
	return nil
}

// assumeTypes is for a template that was stored without types. It was approved
// for any values, which it keeps unless it is for one-time codes.
func (t *Template) assumeTypes() {
	if t.Types != nil {
		return
	}
	t.Types = make(map[string]VariableType, len(t.Variables))
	for _, name := range t.Variables {
		if t.Types[name] = AnyVariable; t.Class == model.OTP {
			t.Types[name] = defaultType(t.Class, name)
		}
	}
}
