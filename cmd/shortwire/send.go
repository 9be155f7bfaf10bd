package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/shortwire-sms/shortwire/internal/cli/client"
	"github.com/shortwire-sms/shortwire/internal/cli/printout"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// sending holds the flags that one message and a file have in common.
type sending struct {
	draft                   view.Draft
	class, medium, htmlFile string
	variables               []string
	validFor                time.Duration
	dryRun                  bool
}

// single holds the flags for one message.
type single struct {
	// to is a list only so that a second number is not taken in place of the first.
	to             []string
	addresses      map[string]string
	idempotencyKey string
	wait           bool
	timeout        time.Duration
}

// sender is one of the two ways to name recipients.
type sender interface {
	check(*cobra.Command) error
	send(*cobra.Command, *client.Client, *sending) error
}

func newSend() *cobra.Command {
	command := &cobra.Command{
		Use: "send (--to NUMBER | --file FILE)", Short: "Send one message, or a campaign from a CSV or xlsx file", Args: noArguments,
		Example: "  shortwire send --to +8613800138000 --text Hello --wait\n" +
			"  shortwire send --file recipients.csv --template offer",
	}
	var (
		common sending
		one    single
		many   mailing
	)
	connect := tenantFlags(command)
	common.addFlags(command)
	one.addFlags(command)
	many.addFlags(command)
	command.RunE = func(*cobra.Command, []string) error {
		var chosen sender = &one
		if command.Flags().Changed("file") {
			chosen = &many
		}
		api, err := connect()
		if err = cmp.Or(chosen.check(command), common.complete(), err); err != nil {
			return err
		}
		return chosen.send(command, api, &common)
	}
	return command
}

func (s *sending) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&s.draft.Text, "text", "", "the text; for a file it may name columns, as in {name}")
	flags.StringVar(&s.draft.Template, "template", "", "the `name` of an approved template, in place of a text")
	flags.StringArrayVar(&s.variables, "var", nil, "a variable, as `NAME=VALUE`; repeat for more")
	choiceFlag(command, &s.medium, "medium", "", "the medium, if not sms", mediumNames())
	flags.StringVar(&s.draft.Plan, "plan", "", "the `name` of a plan; a file's columns email, push, wechat and inbox have the other addresses")
	flags.StringVar(&s.draft.Subject, "subject", "", "the subject of an email, or the title of a push or an inbox message")
	flags.StringVar(&s.htmlFile, "html", "", "a `file` with an email's HTML, which is the same for all recipients")
	flags.StringVar(&s.draft.From, "from", "", "the `sender` (default: the tenant's)")
	choiceFlag(command, &s.class, "class", "", "the class, if not the tenant's (for a file, marketing)", classNames)
	flags.TimeVar(&s.draft.SendAt, "send-at", time.Time{}, []string{time.RFC3339}, "when to send, such as 2027-03-01T09:00:00+08:00")
	flags.DurationVar(&s.validFor, "valid-for", 0, "how long a message may wait to be sent (default: its class's)")
	flags.StringVar(&s.draft.Label, "label", "", "the cost centre that usage is counted under")
	flags.StringVar(&s.draft.Campaign, "campaign", "", "the campaign's `id` (for a file, default: derived from the template or text)")
	flags.BoolVar(&s.dryRun, "dry-run", false, "show the text, parts and price, and send nothing")
}

// complete fills the draft's fields that are not written as their flags are.
func (s *sending) complete() error {
	switch {
	case s.draft.Text != "" && s.draft.Template != "":
		return errors.New("give --text or --template, not both")
	case !utf8.ValidString(strings.Join(append([]string{s.draft.Text, s.draft.Subject, s.draft.From, s.draft.Label}, s.variables...), " ")):
		return errors.New("--text, --subject, --from, --label and --var must be UTF-8; check the terminal's character set")
	case s.validFor != 0 && s.validFor < time.Second:
		return errors.New("--valid-for must be a second or more")
	}
	s.draft.ValidFor = int(s.validFor.Seconds())
	if s.class != "" {
		class, err := model.ParseClass(s.class)
		if err != nil {
			return fmt.Errorf("--class: %w", err)
		}
		s.draft.Class = &class
	}
	if s.medium != "" {
		s.draft.Medium = new(medium.Medium)
		if err := s.draft.Medium.UnmarshalText([]byte(s.medium)); err != nil {
			return fmt.Errorf("--medium: %w", err)
		}
	}
	if s.htmlFile != "" {
		html, err := os.ReadFile(s.htmlFile)
		if s.draft.HTML = strings.TrimPrefix(string(html), "\uFEFF"); err != nil || !utf8.Valid(html) {
			return fmt.Errorf("--html: %w", cmp.Or(err, errors.New("save the file as UTF-8")))
		}
	}
	if len(s.variables) > 0 {
		s.draft.Variables = map[string]string{}
	}
	for _, variable := range s.variables {
		name, value, ok := strings.Cut(variable, "=")
		if !ok {
			return fmt.Errorf("--var %q is not NAME=VALUE", variable)
		}
		s.draft.Variables[name] = value
	}
	return nil
}

func (s *single) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&s.to, "to", nil, "the recipient's `number`, or address in another --medium")
	flags.StringToStringVar(&s.addresses, "address", nil, "the person's address in another medium of the --plan, as `MEDIUM=ADDRESS`")
	flags.StringVar(&s.idempotencyKey, "idempotency-key", "", "a `key` that makes repeating the command send nothing more")
	flags.BoolVar(&s.wait, "wait", false, "wait for the final status, and fail unless it is delivered, or sent where no receipt can come")
	flags.DurationVar(&s.timeout, "timeout", 5*time.Minute, "how long --wait waits; 0 is for ever")
}

func (s *single) check(command *cobra.Command) error {
	switch given := command.Flags().Changed; {
	case len(s.to) != 1:
		return errors.New("give one recipient with --to, or a list of them with --file")
	case !given("text") && !given("template"):
		return errors.New("give --text or --template")
	case given("var") && !given("template"):
		return errors.New("--var is for a --template, or for the text of a --file")
	}
	return refuseFlags(command, "is for a --file", "encoding", "sheet", "phone-column", "columns", "repeat-phones", "allow-empty")
}

func (s *single) send(command *cobra.Command, api *client.Client, common *sending) error {
	common.draft.To = s.to
	if len(s.addresses) > 0 {
		common.draft.Addresses = map[medium.Medium]string{}
	}
	for name, address := range s.addresses {
		var in medium.Medium
		if err := in.UnmarshalText([]byte(name)); err != nil {
			return fmt.Errorf("--address: %w", err)
		}
		common.draft.Addresses[in] = address
	}
	request, out := &view.Send{Draft: common.draft}, output(command)
	if common.dryRun {
		run, err := api.DryRun(command.Context(), request, 0)
		if err != nil {
			return err
		}
		if len(run.Messages) == 0 {
			return errors.New(run.Rejected[0].Detail)
		}
		return out.Print(run, printout.Quote(&run.Messages[0], run.Currency))
	}
	sent, err := api.Send(command.Context(), s.idempotencyKey, request)
	if err != nil {
		return err
	}
	if s.wait {
		return s.await(command, api, sent.Messages[0])
	}
	return out.Print(sent.Messages[0], printout.Accepted(sent.Messages[0]))
}

func (s *single) await(command *cobra.Command, api *client.Client, accepted view.Accepted) error {
	ctx, cancel := lasting(command, s.timeout)
	defer cancel()
	m, err := api.Await(ctx, accepted.ID)
	switch {
	case errors.Is(err, context.DeadlineExceeded) && m.ID != 0:
		err = fmt.Errorf("the message has no final status after %s", s.timeout)
	case err != nil:
		return fmt.Errorf("message %s was accepted, but its status is not known: %w", accepted.ID, err)
	case m.Status != message.Delivered && m.Status != message.Sent:
		err = errors.New("the message was not delivered")
	}
	return errors.Join(output(command).Print(m, printout.Outcome(&m)), err)
}

func mediumNames() (names []string) {
	for _, in := range medium.All() {
		names = append(names, in.String())
	}
	return names
}
