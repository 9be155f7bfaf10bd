package api

import (
	"bytes"
	"context"
	"encoding"
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// call is one request.
type call struct {
	*fasthttp.RequestCtx
	config *model.Config
	tenant *model.Tenant
	// key is the generated key that the caller sent. It is nil for one from the configuration.
	key *catalog.HeldKey
	// party is who the caller counts as when it is no tenant: edge.Strangers, unless it is set.
	party string
	// variable is the value of the path's variable.
	variable string
	// cancel ends the context that reading made, if any.
	cancel context.CancelFunc

	bounds *edge.Bounds
	conn   *edge.Conn
	// unread is set while some of the body has yet to come. size is its length after that.
	unread bool
	size   int
	// weight is the bytes that its messages will take in the media other than SMS.
	weight int
	// recipientsRead is set once a request to send has come to admission.
	recipientsRead bool
	// changesNothing is set when the answer may be withheld.
	changesNothing       bool
	held                 *holding
	readTurn, decodeTurn edge.Turn
	// refusal is why Admit said no.
	refusal *problem
}

// reading returns the context for a handler's calls to the store, and is called
// once. The request's own would end as soon as a drain begins.
func (c *call) reading() (ctx context.Context) {
	c.Decoded()
	ctx, c.cancel = context.WithTimeout(context.Background(), readTimeout)
	return ctx
}

// query has read ask for the route's parameters, and refuses any other.
func (c *call) query(read func(*view.Params)) *problem {
	values, err := url.ParseQuery(string(c.URI().QueryString()))
	if err != nil {
		return badField("", "the query cannot be read: %v", err)
	}
	params := view.NewParams(values)
	read(params)
	return (*problem)(params.Problem())
}

var (
	strictly      = json.RejectUnknownMembers(true)
	byteOrderMark = []byte("\uFEFF")
)

// decode reads the body, whatever its stated type, into a struct.
func (c *call) decode(into any) *problem {
	err := json.Unmarshal(bytes.TrimPrefix(c.PostBody(), byteOrderMark), into, strictly)
	if err == nil {
		if send, ok := into.(*view.Send); ok {
			return c.holdRecipients(send)
		}
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return badField(fieldAt(syntax.JSONPointer), "the body is not JSON in UTF-8: %v, at byte %d", syntax.Err, syntax.ByteOffset)
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return badField("", "the body cannot be read: %v", err)
	case errors.Is(err, json.ErrUnknownName):
		return badField(fieldAt(wrong.JSONPointer), "there is no such field")
	case wrong.Err != nil && wrong.GoType != reflect.TypeFor[time.Time]() && !errors.Is(err, strconv.ErrSyntax) && !errors.Is(err, strconv.ErrRange):
		return badField(fieldAt(wrong.JSONPointer), "%v", wrong.Err)
	}
	return badField(fieldAt(wrong.JSONPointer), "it must be %s", kindOf(wrong.GoType))
}

// fieldAt writes a JSON pointer the way a programmer would: messages[2].to.
func fieldAt(pointer jsontext.Pointer) string {
	var field strings.Builder
	for token := range pointer.Tokens() {
		switch {
		case token != "" && strings.Trim(token, "0123456789") == "":
			field.WriteString("[" + token + "]")
		case field.Len() > 0:
			field.WriteString("." + token)
		default:
			field.WriteString(token)
		}
	}
	return field.String()
}

func kindOf(t reflect.Type) string {
	if t == reflect.TypeFor[time.Time]() {
		return "a time with its offset, such as 2027-03-01T09:00:00+08:00"
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return "a string"
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice:
		return "a list"
	case reflect.Bool:
		return "true or false"
	case reflect.Uint8:
		return "a whole number from 0 to 255"
	case reflect.Int:
		return "a whole number"
	default:
		return "a string"
	}
}

// answer writes a JSON response.
func (c *call) answer(status int, body any) *problem {
	encoded, err := view.JSON(body)
	if err != nil {
		return newProblem(http.StatusInternalServerError, "internal", "", "the answer cannot be encoded: %v", err)
	}
	return c.answerEncoded(status, encoded)
}

// result answers with a thing, or with the error that came instead of it.
func (c *call) result(thing string, body any, err error) *problem {
	if err != nil {
		return failed(err, thing)
	}
	return c.answer(http.StatusOK, body)
}

// done answers a change that has nothing to show.
func (c *call) done(thing string, err error) *problem {
	if err != nil {
		return failed(err, thing)
	}
	c.SetStatusCode(http.StatusNoContent)
	return nil
}

func (c *call) answerEncoded(status int, body []byte) *problem {
	c.SetStatusCode(status)
	c.SetContentType("application/json")
	c.Response.SetBodyRaw(body)
	return nil
}
