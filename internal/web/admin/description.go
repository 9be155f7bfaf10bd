package admin

import (
	"sync"

	"github.com/shortwire-sms/shortwire/internal/model/schema"
)

var settingsSchema = sync.OnceValue(schema.Plain)

func getSchema(c *call) error { return c.answer(settingsSchema()) }
