package api

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

func listReplies(s *Server, c *call) *problem {
	var after protocol.ID
	var limit int
	if p := c.query(func(params *view.Params) { after, limit = params.Cursor(), params.Limit() }); p != nil {
		return p
	}
	events, err := s.committer.Replies(c.reading(), c.tenant.ID, after, limit)
	return c.result("reply", view.PageOfEvents(events, limit, view.OfReply), err)
}

func acknowledgeReplies(s *Server, c *call) *problem {
	var body struct {
		IDs view.List[protocol.ID] `json:"ids"`
	}
	if p := c.decode(&body); p != nil {
		return p
	}
	if body.IDs == nil {
		return badField("ids", "list the ids of the replies")
	}
	slices.Sort(body.IDs)
	count, err := s.committer.Acknowledge(c.reading(), c.tenant.ID, slices.Compact(body.IDs))
	return c.result("reply", struct {
		Count int `json:"acknowledged"`
	}{count}, err)
}
