package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

// uploading holds the flags of a command that previews a file and then imports it.
type uploading struct {
	fileFlags
	partial, skipBad, dryRun, yes bool
}

func newUploading(command *cobra.Command) *uploading {
	u, flags := &uploading{fileFlags: newFileFlags(command)}, command.Flags()
	flags.BoolVar(&u.partial, "partial", false, "change only what the file names, and remove nothing else")
	flags.BoolVar(&u.skipBad, "skip-bad", false, "import the good lines even if some are bad")
	flags.BoolVar(&u.dryRun, "dry-run", false, "only show what would change")
	flags.BoolVarP(&u.yes, "yes", "y", false, "import without asking")
	return u
}

// report is the node's answer to an upload.
type report struct {
	catalog.Outcome
	badLines int
	// value is printed as JSON. changes is the preview in words, and done says that it has been imported.
	value         any
	changes, done string
}

func (u *uploading) run(path string, send func(client.Upload) (report, error)) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	upload := client.Upload{File: file, Preview: true, Options: url.Values{"partial": {strconv.FormatBool(u.partial)}, "skip_bad": {strconv.FormatBool(u.skipBad)}}}
	u.addTo(upload.Options)
	preview, err := send(upload)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	out := output(u.command)
	switch {
	case preview.badLines > 0 && !u.skipBad:
		return errors.Join(out.Print(preview.value, preview.changes), errors.New("nothing was imported; mend the bad lines, or give --skip-bad"))
	case !preview.Differs:
		return out.Print(preview.value, preview.changes+"\nThere is nothing to import.")
	case u.dryRun:
		return out.Print(preview.value, preview.changes)
	}
	notes := u.command.OutOrStdout()
	if out.JSON {
		notes = u.command.ErrOrStderr()
	}
	fmt.Fprintln(notes, preview.changes)
	if !confirmed(u.command, u.yes, "Import it?") {
		return errors.New("nothing was imported")
	}
	upload.Preview = false
	upload.Options.Set("version", preview.Version)
	imported, err := send(upload)
	if err != nil {
		return err
	}
	if !imported.Applied {
		imported.done = "It has been imported already."
	}
	return out.Print(imported.value, imported.done)
}

// confirmed asks only at a terminal.
func confirmed(command *cobra.Command, yes bool, question string) bool {
	return yes || !isTerminal(command.InOrStdin()) || printout.Confirm(command.Context(), command.ErrOrStderr(), command.InOrStdin(), question)
}
