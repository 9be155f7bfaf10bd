package telemetry

import (
	"io"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// NewLogger returns the logger that the settings describe.
func NewLogger(out io.Writer, settings model.Log) zerolog.Logger {
	if settings.Format == "text" {
		out = zerolog.ConsoleWriter{Out: out, TimeFormat: time.TimeOnly, NoColor: true}
	}
	SetLevel(settings)
	return zerolog.New(zerolog.SyncWriter(out)).With().Timestamp().Logger()
}

// SetLevel changes what every logger of the process lets through.
func SetLevel(settings model.Log) {
	level, _ := zerolog.ParseLevel(settings.Level) // Loading has checked it.
	zerolog.SetGlobalLevel(level)
}

// MaskPhone hides all but the ends of a number, so that it may be logged.
func MaskPhone(number string) string {
	const head, tail = 4, 2
	if len(number) <= head+tail+2 {
		return strings.Repeat("*", len(number))
	}
	return number[:head] + strings.Repeat("*", len(number)-head-tail) + number[len(number)-tail:]
}
