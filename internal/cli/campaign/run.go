// Package campaign sends a file from the command line.
package campaign

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
)

// Options say what to send to whom.
type Options struct {
	Path string
	mailing.Options
}

// asFlag spells an option for an error's advice.
func asFlag(option sheet.Option, value string) string {
	if option == mailing.Variables {
		option = "var"
	}
	return sheet.AsFlag(option, value)
}

// Console is the person or program that runs a campaign.
type Console struct {
	// Out takes the preview and the result, and Notes the rows that are left out.
	Out, Notes *printout.Output
	// Progress draws a bar among the Notes.
	Progress bool
	// Answers, when set, must agree before anything is sent.
	Answers io.Reader
	// DryRun stops after the preview.
	DryRun bool

	bar *progressbar.ProgressBar
}

// Run previews a file and sends it. Bad rows do not stop the others, but make it fail at the end.
func (con *Console) Run(ctx context.Context, api *client.Client, o Options) error {
	o.Name, o.File.Spell = filepath.Base(o.Path), asFlag
	file, err := sheet.Open(o.Path, o.Reading())
	if err != nil {
		return err
	}
	defer file.Close()
	c, err := mailing.New(ctx, api, file, o.Options, con.note)
	if err != nil {
		return err
	}
	preview, err := c.Preview(ctx, con.startBar("Checking", -1))
	if con.clearBar(); err != nil {
		return fmt.Errorf("nothing was sent: %w", explain(ctx, err))
	}
	switch preview.Rows {
	case 0:
		return fmt.Errorf("%s has no recipients below its header", o.Path)
	case preview.Hidden:
		return fmt.Errorf("nothing was sent: every recipient in %s is hidden or filtered out", o.Path)
	}
	if since, inDoubt := c.InDoubt(); inDoubt {
		return fmt.Errorf("nothing was sent: the campaign %q has had %s since %s, and this is not the rest of an unfinished run\n"+
			"To write to everyone in this file, add --campaign NEW-ID\n"+
			"To write only to those whom it has not reached, add --campaign %[1]q",
			preview.Campaign, printout.Count(preview.Earlier, "message"), since.Local().Format(time.DateOnly))
	}
	if err := con.Out.Print(preview, previewText(preview)); err != nil || con.DryRun || preview.Messages == 0 {
		return errors.Join(err, verdict(preview.Tally))
	}
	if !con.confirm(ctx, preview) {
		return errors.New("nothing was sent")
	}
	advance, shown := con.startBar("Sending", preview.Rows-preview.Hidden), 0
	result, err := c.Send(ctx, mailing.Start(), func(p mailing.Progress) {
		advance(p.Rows - shown)
		shown = p.Rows
	})
	if con.clearBar(); err != nil {
		return fmt.Errorf("stopped after %s were accepted: %w\nRun the same command again to send the rest; nobody gets a message twice",
			printout.Count(result.Messages, "message"), explain(ctx, err))
	}
	return errors.Join(con.Out.Print(result, resultText(result)), verdict(result.Tally))
}

func explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if refusal, ok := errors.AsType[*mailing.Refusal](err); ok {
		return errors.New(printout.Plain(refusal.Detail))
	}
	return err
}

func verdict(t mailing.Tally) error {
	if t.Bad == 0 {
		return nil
	}
	return fmt.Errorf("%s left out; after correcting the file, run the same command again", printout.Count(t.Bad, "bad row"))
}

func (con *Console) note(s mailing.Skipped) {
	con.clearBar()
	_ = con.Notes.Print(s, skippedText(s)) // The exit status tells of bad rows too.
}

// startBar counts to total, which is -1 when it is not known.
func (con *Console) startBar(what string, total int) func(rows int) {
	if !con.Progress {
		return func(int) {}
	}
	con.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(con.Notes.To), progressbar.OptionSetDescription(what),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionClearOnFinish())
	return func(rows int) { _ = con.bar.Add(rows) } // The sending does not depend on it.
}

func (con *Console) clearBar() {
	if con.bar != nil {
		_ = con.bar.Clear()
	}
}

func (con *Console) confirm(ctx context.Context, p *mailing.Preview) bool {
	question := fmt.Sprintf("Send %s for at most %s %s?", printout.Count(p.Messages, "message"), p.Price, p.Currency)
	return con.Answers == nil || printout.Confirm(ctx, con.Notes.To, con.Answers, question)
}
