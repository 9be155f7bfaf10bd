package view

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxVariables is the most that one message may give values for.
const MaxVariables = 1000

// Variables are the values for a template.
type Variables map[string]string

// UnmarshalJSONFrom stops as soon as there are too many.
func (v *Variables) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	switch decoder.PeekKind() {
	case 'n':
		return decoder.SkipValue()
	case '{', 0: // Reading reports what is wrong with the syntax.
	default:
		return errors.New("it must be an object")
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	var value string
	for *v = (Variables{}); decoder.PeekKind() != '}'; {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		if err := json.UnmarshalDecode(decoder, &value); err != nil {
			return err
		}
		if (*v)[name] = value; len(*v) > MaxVariables {
			return fmt.Errorf("a message may have at most %d variables", MaxVariables)
		}
	}
	_, err := decoder.ReadToken()
	return err
}
