package uploads

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/web/mailing"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// Options are what the service needs.
type Options struct {
	Store   store.Store
	Catalog *catalog.Catalog
	Config  func() *model.Config
	// Gateway returns a tenant's, by its id. It does not wait out a refusal that will pass, but gives it as a *Delay.
	Gateway func(tenant string) mailing.Gateway
	// Turns share the processor with tenants' batches. Previews and Runs bound the files that are open.
	Turns          *edge.Turns
	Previews, Runs *edge.Places
	Log            zerolog.Logger
}

// Service is one node's part in uploads. Its methods take a tenant's id, and give a refusal as a *view.Problem.
type Service struct {
	*shared
	dispatcher *dispatcher
}

// shared is what requests, the dispatcher and its workers all use.
type shared struct {
	records records
	store   store.Store
	catalog *catalog.Catalog
	config  func() *model.Config
	gateway func(tenant string) mailing.Gateway
	turns   *edge.Turns
	log     zerolog.Logger
}

// Start begins with the work that the store holds.
func Start(o Options) *Service {
	common := &shared{records{o.Store}, o.Store, o.Catalog, o.Config, o.Gateway, o.Turns, o.Log}
	return &Service{common, startDispatcher(common, o.Previews, o.Runs)}
}

// Stop stores how far each run has got, and leaves the rest to another node or the next start.
func (s *Service) Stop(ctx context.Context) { s.dispatcher.stop(ctx) }

func (s *shared) campaignState(tenant, campaign string) catalog.CampaignState {
	return s.catalog.Tenant(tenant).CampaignState(campaign)
}

// nameOf is how bounds know a tenant.
func (s *shared) nameOf(tenant string) string { return s.config().Names.Tenants.Name(tenant) }

func (s *shared) show(r *record) Upload {
	u := r.Upload
	if u.Campaign != "" {
		u.Progress = &r.Run.Tally
	}
	switch campaign := s.campaignState(r.Tenant, r.Campaign); {
	case campaign == catalog.Cancelled && !u.State.ended():
		u.State, u.Problem, u.Waiting = Cancelled, nil, ""
	case u.State == Sending && campaign == catalog.Paused:
		u.State, u.Waiting = Paused, ""
	case u.State == Sending:
		u.Expires = time.Time{}
	}
	return u
}

// complete returns a record whose file has arrived.
func (s *Service) complete(ctx context.Context, of ref) (*record, error) {
	r, err := s.records.get(ctx, of)
	if err == nil && r.State == receiving {
		return nil, errNotFound
	}
	return r, err
}

// Get returns one upload.
func (s *Service) Get(ctx context.Context, tenant, id string) (Upload, error) {
	r, err := s.complete(ctx, ref{tenant, id})
	if err != nil {
		return Upload{}, err
	}
	return s.show(r), nil
}

// List returns a page of uploads, newest first.
func (s *Service) List(ctx context.Context, tenant string, q catalog.Query) (page catalog.Page[Upload], _ error) {
	before, err := readCursor(q.Cursor)
	if err != nil {
		return page, err
	}
	all, err := s.records.ofTenant(ctx, tenant)
	all = slices.DeleteFunc(all, func(r *record) bool {
		return r.State == receiving || r.expired() || q.Cursor != "" && r.Number >= before
	})
	slices.SortFunc(all, func(a, b *record) int { return cmp.Compare(b.Number, a.Number) })
	if len(all) > q.Limit {
		all, page.Next = all[:q.Limit], strconv.Itoa(all[q.Limit-1].Number)
	}
	for _, r := range all {
		page.Items = append(page.Items, s.show(r))
	}
	return page, err
}

func readCursor(cursor string) (int, error) {
	n, err := strconv.ParseUint(cmp.Or(cursor, "0"), 10, 31)
	if err != nil {
		return 0, view.NewProblem(http.StatusBadRequest, "bad_request", "cursor", "it must be the next of the page before")
	}
	return int(n), nil
}

// Delete removes an upload, and so ends any work on it.
func (s *Service) Delete(ctx context.Context, tenant, id string) error {
	defer s.dispatcher.wake()
	return s.records.commit(ctx, func(batch *store.Batch) error {
		r, err := s.records.get(ctx, ref{tenant, id})
		if err == nil {
			r.remove(batch)
		}
		return err
	})
}

var errAlreadySending = refuse(http.StatusConflict, "already_sending", "this upload has been sent; upload the file again to send it with other choices")

// Preview has the file checked under some choices.
func (s *Service) Preview(ctx context.Context, tenant, id string, choices *Choices) (Upload, error) {
	if choices.trim(); choices.Text != "" && choices.Template != "" {
		return Upload{}, view.NewProblem(http.StatusBadRequest, "bad_request", "text", "give text or template, not both")
	}
	defer s.dispatcher.wake()
	r, err := s.records.change(ctx, ref{tenant, id}, func(r *record, batch *store.Batch) (err error) {
		switch {
		case r.State == receiving:
			return errNotFound
		case r.Campaign != "":
			return errAlreadySending
		case r.State == Checking && reflect.DeepEqual(r.Choices, choices):
			return errUnchanged
		}
		r.await(Checking)
		r.Choices, r.Preview, r.Previews = choices, nil, r.Previews+1
		r.forgetPreview(batch)
		r.SentBefore, err = s.records.sentBefore(ctx, r)
		return err
	})
	if err != nil {
		return Upload{}, err
	}
	return s.show(r), nil
}

func (r *record) forgetPreview(batch *store.Batch) {
	if r.Listed > 0 {
		batch.Cleared = append(batch.Cleared, r.ref().data(previewSkippedSection))
	}
	r.Checked, r.Listed, r.ListBytes = 0, 0, 0
}

// campaign is the one that was chosen, or else the upload's own.
func (r *record) campaign() string {
	stem := strings.TrimSuffix(r.Name, path.Ext(r.Name))
	return cmp.Or(r.Choices.Campaign, strings.TrimLeft(fmt.Sprintf("%.*s-%s", catalog.MaxName-idLength-1, mailing.VariableFor(stem), r.ID), "-"))
}

// Send starts sending what was previewed, or goes on after a stop. Otherwise it changes nothing.
func (s *Service) Send(ctx context.Context, tenant, id string, agreed Agreement) (Upload, error) {
	defer s.dispatcher.wake()
	r, err := s.records.change(ctx, ref{tenant, id}, func(r *record, _ *store.Batch) error {
		switch {
		case r.Preview == nil:
			return refuse(http.StatusConflict, "not_previewed", "the upload is %s; it can be sent once a preview has succeeded", r.State)
		case agreed.Version != 0 && agreed.Version != r.Preview.Version:
			return refuse(http.StatusConflict, "stale_preview", "the upload has been previewed again since; look at that preview before you send it")
		case r.Preview.Messages == 0:
			return refuse(http.StatusConflict, "no_recipients", "no row of the file would get a message")
		case r.State == Previewed:
			// The campaign can be followed and paused as soon as this is answered.
			if _, _, err := s.gateway(tenant).RecordCampaign(ctx, view.NewCampaign{ID: r.campaign(), Name: r.Name}); err != nil {
				return err
			}
			r.Campaign, r.Run, r.Listed = r.campaign(), mailing.Start(), 0
		case r.State != Stopped:
			return errUnchanged
		}
		r.await(Sending)
		return nil
	})
	if err != nil {
		return Upload{}, err
	}
	return s.show(r), nil
}

// Follow is the function Follow, and has this node look at its uploads at once.
func (s *Service) Follow(ctx context.Context, tenant, campaign string, state catalog.CampaignState) error {
	defer s.dispatcher.wake()
	return Follow(ctx, s.store, tenant, campaign, state)
}

// Follow brings a campaign's uploads into line with a state that it has just been given: to resume it goes on with
// those that have stopped. Every node sees that within a second.
func Follow(ctx context.Context, s store.Store, tenant, campaign string, state catalog.CampaignState) error {
	if state != catalog.Running {
		return nil
	}
	jobs, err := records{s}.jobs(ctx, tenant+"\x00")
	for _, j := range jobs {
		if j.Campaign == campaign && j.State == Stopped && err == nil {
			_, err = records{s}.change(ctx, j.Of, func(r *record, _ *store.Batch) error {
				if r.State != Stopped {
					return errUnchanged
				}
				r.await(Sending)
				return nil
			})
			err = unlessGone(err)
		}
	}
	return err
}

// Unfinished returns the function that view.Campaigns needs under that name.
func Unfinished(s store.Store) func(ctx context.Context, tenant string) ([]view.CampaignRef, error) {
	return func(ctx context.Context, tenant string) (campaigns []view.CampaignRef, _ error) {
		var prefix string
		if tenant != "" {
			prefix = tenant + "\x00"
		}
		jobs, err := records{s}.jobs(ctx, prefix)
		for _, j := range jobs {
			if j.Campaign != "" {
				campaigns = append(campaigns, view.CampaignRef{Tenant: j.Of.Tenant, ID: j.Campaign})
			}
		}
		return campaigns, err
	}
}
