package admin

import (
	"strings"
	"sync"

	"github.com/shortwire-sms/shortwire/docs"
	"github.com/shortwire-sms/shortwire/internal/model/schema"
	"github.com/shortwire-sms/shortwire/internal/web/openapi"
)

var settingsSchema = sync.OnceValue(schema.Plain)

func getSchema(c *call) error { return c.answer(settingsSchema()) }

// apiDocument takes each route's role and description from the manual, which tests hold to the routes.
var apiDocument = sync.OnceValues(func() (*openapi.Document, error) {
	var described []openapi.Route
	shapes := allShapes()
	for _, row := range docs.Rows("*.md") {
		pattern := docs.Plain(row.Cells[0])
		if shape, ok := shapes[pattern]; ok && len(row.Cells) == 3 && row.Columns[1] == "Role" {
			shape.Query = strings.TrimSpace(shape.Query + " node")
			described = append(described, openapi.Route{Pattern: pattern, Group: row.Heading, Role: row.Cells[1], Description: docs.Unlinked(row.Cells[2]), Shape: shape})
		}
	}
	info := openapi.Info{Title: "Shortwire's admin API", Version: "1", Description: "Each route needs a token of the role in its `x-role`, or of a higher one."}
	return openapi.Describe(info, described, schema.File().Defs)
})

func getOpenAPI(c *call) error { return c.answerUnless(apiDocument()) }
