package admin

import (
	"os"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// readImportOptions is what the parameters say of the import of a table of networks or a price list.
type importing struct {
	catalog.Import
	partial, skipBad bool
}

func readImportOptions(c *call, preview bool) importing {
	return importing{catalog.Import{Who: c.caller.Name, Preview: preview, Version: c.params.String("version")}, c.flag("partial"), c.flag("skip_bad")}
}

// check lets a preview show bad lines beside the good. A file with only bad ones would remove everything.
func (i importing) check(good int, bad sheet.BadLines) error {
	if bad.BadCount > 0 && (good == 0 || !i.skipBad && !i.Preview) {
		return refuseLines(bad)
	}
	if good == 0 {
		return badField("", "the list cannot be read: there is nothing below its header")
	}
	return nil
}

func getNetworks(c *call) error { return c.answer(c.Core.Catalog.Networks().Summary) }

func previewNetworks(c *call) error { return readNetworks(c, readImportOptions(c, true)) }

func importNetworks(c *call) error { return readNetworks(c, readImportOptions(c, false)) }

func readNetworks(c *call, how importing) error {
	form := fileOptions(c)
	if err := c.checked(); err != nil {
		return err
	}
	var ranges tariff.Ranges
	var report pricefile.NetworksReport
	err := readFile(c, func(file *os.File) (err error) {
		ranges, report.LeftOut, err = pricefile.ReadNetworks(file, form)
		return err
	})
	if err != nil {
		return err
	}
	if err := how.check(len(ranges), report.BadLines); err != nil {
		return err
	}
	report.Outcome, report.Moves, err = c.Core.Catalog.ImportNetworks(c.unstoppable(), how.Import, ranges, how.partial)
	return c.answerUnless(report, err)
}

// removeNetworks may be repeated.
func removeNetworks(c *call) error {
	if err := c.Core.Catalog.RemoveNetworks(c.ctx, c.caller.Name); !isNotFound(err) {
		return c.done(err)
	}
	return c.done(nil)
}
