package core

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/routing"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

// Explain says where a configuration alone would send a message: with no ported
// numbers, overrides or measurements. It touches no store that the file names.
func Explain(ctx context.Context, cfg *config.Config, question routing.Question) (e routing.Explanation, _ error) {
	query, fault := question.Query(cfg)
	if fault != nil {
		return e, fault
	}
	empty, err := pebblestore.OpenInMemory()
	if err != nil {
		return e, err
	}
	defer empty.Close()
	c, err := catalog.Open(ctx, empty, zerolog.Nop())
	if err != nil {
		return e, err
	}
	defer c.Close()
	return routing.New(cfg, c).Explain(query, time.Now()), nil
}
