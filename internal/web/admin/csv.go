package admin

import (
	"fmt"
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// beginCSV sets the headers of a table that is to be saved as a file.
func beginCSV(c *call, attachment string) {
	c.w.Header().Set("Content-Type", view.CSVType)
	c.w.Header().Set("Content-Disposition", attachment)
}

func attachmentForDays(name string, first, last usage.Day) string {
	return fmt.Sprintf(`attachment; filename="%s-%d-%d.csv"`, name, first, last)
}

// endCSV ends a table that is being streamed.
func endCSV(c *call, err error) error {
	if err != nil {
		c.Log.Warn().Err(err).Msg("an export was cut short")
		panic(http.ErrAbortHandler) // Only a broken connection tells the caller that the file is not whole.
	}
	return nil
}
