package campaign

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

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
	c, err := Open(ctx, api, o, con.note)
	if err != nil {
		return err
	}
	defer c.Close()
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
	if err := c.checkIntent(); err != nil {
		return err
	}
	if err := con.Out.Print(preview, preview.String()); err != nil || con.DryRun || preview.Messages == 0 {
		return errors.Join(err, preview.verdict())
	}
	if !con.confirm(ctx, preview) {
		return errors.New("nothing was sent")
	}
	result, err := c.Send(ctx, con.startBar("Sending", preview.Rows-preview.Hidden))
	if con.clearBar(); err != nil {
		return fmt.Errorf("stopped after %s were accepted: %w\nRun the same command again to send the rest; nobody gets a message twice",
			printout.Count(result.Messages, "message"), explain(ctx, err))
	}
	return errors.Join(con.Out.Print(result, result.String()), result.verdict())
}

func explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

func (t Tally) verdict() error {
	if t.Bad == 0 {
		return nil
	}
	return fmt.Errorf("%s left out; after correcting the file, run the same command again", printout.Count(t.Bad, "bad row"))
}

func (con *Console) note(s Skipped) {
	con.clearBar()
	_ = con.Notes.Print(s, s.String()) // The exit status tells of bad rows too.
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

func (con *Console) confirm(ctx context.Context, p *Preview) bool {
	question := fmt.Sprintf("Send %s for at most %s %s?", printout.Count(p.Messages, "message"), p.Price, p.Currency)
	return con.Answers == nil || printout.Confirm(ctx, con.Notes.To, con.Answers, question)
}

func (p *Preview) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Campaign %s\n", printout.Plain(p.Campaign))
	for i := range p.Samples {
		fmt.Fprintf(&text, "  %s\n", printout.Quote(&p.Samples[i], p.Currency))
	}
	fmt.Fprintf(&text, "%s. Price: at most %s %s\n", p.Tally, p.Price, p.Currency)
	for _, name := range p.HiddenSheets {
		fmt.Fprintf(&text, "The hidden sheet %q is left out.\n", name)
	}
	if p.Earlier > 0 {
		fmt.Fprintf(&text, "The campaign has %s already. Rows that it has sent are counted above, but are not sent or charged again;\n"+
			"to write to them anew, name a new --campaign.\n", printout.Count(p.Earlier, "message"))
	}
	return text.String()
}

func (r *Result) String() string {
	text := fmt.Sprintf("Accepted from %s.\nFollow it with: shortwire campaign status %q", r.Tally, r.Campaign)
	if r.State == catalog.Paused {
		text += "\nThe campaign is paused, so its messages wait until it is resumed."
	}
	return text
}
