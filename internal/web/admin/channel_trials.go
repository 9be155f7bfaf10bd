package admin

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/actors"
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

const trialsAtOnce = 8

func tryLogin(c *call) error {
	channel, err := channelToTry(c)
	if err != nil {
		return err
	}
	var addresses []string
	// One login at one address is tried by one account at a time, so that the trials do not displace each other.
	groups := map[string][]int{}
	for i := range channel.Accounts {
		a := &channel.Accounts[i]
		groups[a.Login] = append(groups[a.Login], i)
		address := a.Address
		if strings.Contains(address, "://") {
			address = secret.HideTokens(address)
		}
		if address, _, _ = strings.Cut(address[strings.LastIndexByte(address, '@')+1:], "?"); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	if err := c.audit("channel.try_login", channel.Name, strings.Join(addresses, ", ")); err != nil {
		return err
	}
	trials := make([]actors.Trial, len(channel.Accounts))
	var trying errgroup.Group
	trying.SetLimit(trialsAtOnce)
	for _, group := range groups {
		trying.Go(func() error {
			for _, i := range group {
				trials[i] = c.Gateway.TryLogin(c.ctx, channel, &channel.Accounts[i], c.Node.BoundElsewhere)
			}
			return nil
		})
	}
	return c.answerUnless(catalog.Page[actors.Trial]{Items: trials}, trying.Wait())
}

// channelToTry returns the channel as it is saved, or as the body would leave it.
func channelToTry(c *call) (*model.Channel, error) {
	r, err := itemHandlers{config.Channels}.request(c, settings.Update)
	if err != nil {
		return nil, err
	}
	body, err := readBody(c)
	if err != nil {
		return nil, err
	}
	c.refresh()
	if len(body) == 0 || string(body) == "{}" {
		return findChannel(c, r.Name)
	}
	if err := setItem(r, body); err != nil {
		return nil, err
	}
	outcome, err := c.Settings.Preview(c.ctx, r)
	if err != nil {
		return nil, err
	}
	draft := outcome.Config.ChannelNamed(r.Name)
	if field := exposedSecret(outcome.Kept, draft, outcome.Running.ChannelNamed(r.Name)); field != "" {
		return nil, badField(field, "the draft changes where the account connects, so type this again: a stored secret is sent only where it was saved for")
	}
	return draft, nil
}

// exposedSecret returns one of the kept fields that an account of the draft would send somewhere new, or "".
func exposedSecret(kept []string, draft, saved *model.Channel) string {
	for i := range draft.Accounts {
		a := &draft.Accounts[i]
		field := slices.IndexFunc(kept, func(field string) bool {
			return !strings.HasPrefix(field, "accounts[") || strings.HasPrefix(field, fmt.Sprintf("accounts[%d].", i))
		})
		if field < 0 {
			continue
		}
		if saved == nil {
			return kept[field]
		}
		was := saved.Account(a.Name)
		for j := 0; was == nil && j < len(saved.Accounts); j++ {
			if saved.Accounts[j].Login == a.Login && draft.Account(saved.Accounts[j].Name) == nil {
				was = &saved.Accounts[j]
			}
		}
		if !actors.SameDestination(draft, a, saved, cmp.Or(was, &saved.Accounts[0])) {
			return kept[field]
		}
	}
	return ""
}

type testMessage struct {
	To      string `json:"to"`
	Text    string `json:"text"`
	From    string `json:"from,omitzero"`
	Subject string `json:"subject,omitzero"`
	// Tenant is the one whose settings and prices it follows, if any.
	Tenant string `json:"tenant,omitzero"`
}

type testMessageSent struct {
	ID protocol.ID `json:"id"`
}

// viaAdmin is the way in of a test message, about which no tenant is told.
const viaAdmin = "admin"

func sendTestMessage(c *call) error {
	var test testMessage
	if err := c.decode(&test); err != nil {
		return err
	}
	channel, err := findChannel(c, itemName(c))
	if err != nil {
		return err
	}
	as := c.config.Tenant(model.OperatorID)
	if strings.TrimSpace(test.Tenant) != "" {
		if as, err = findTenant(c, test.Tenant); err != nil {
			return err
		}
	}
	request := &admission.Request{
		To: []string{strings.TrimSpace(test.To)}, From: strings.TrimSpace(test.From), Content: text.Content{Body: test.Text}, Channel: channel.Name,
		Body: medium.Body{Subject: test.Subject}, Origin: message.Origin{Via: viaAdmin, Receipt: protocol.Always},
	}
	if in := channel.Media()[0]; in != medium.SMS {
		request.Medium = &in
	}
	decision := c.Core.Admission.AdmitTest(as, request, time.Now())
	if decision.Refusal != nil {
		return problemOfTest(decision.Refusal)
	}
	id := decision.Message.ID
	work := committer.Work{Submits: []committer.Submit{{Message: decision.Message}}}
	if err := c.Core.Committer.Do(&work); err != nil {
		return err
	}
	if refusal := work.Submits[0].Refusal; refusal != nil {
		return problemOfTest(refusal)
	}
	c.auditOrLog("channel.test_message", channel.Name, id.String())
	return c.write(http.StatusAccepted, "application/json", testMessageSent{id})
}

func problemOfTest(refusal *message.Refusal) error {
	return problem(http.StatusUnprocessableEntity, refusal.Code, refusal.Field, "%s", refusal.Detail)
}
