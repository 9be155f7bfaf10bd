package api

import (
	"context"
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/core/erasure"
	"github.com/shortwire-sms/shortwire/internal/model/mention"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

var erasureRoutes = []route{
	// It waits for its erasure, which takes turns of its own.
	{method: "POST", path: "/v1/erase", handle: eraseAddress, work: sending},
	{method: "GET", path: "/v1/erasures/{id}", handle: getErasure},
	{method: "POST", path: "/v1/export", handle: exportAddress, work: searching},
}

func eraseAddress(s *Server, c *call) *problem {
	var person view.Person
	if p := c.decode(&person); p != nil {
		return p
	}
	address, refusal := person.Read(s.admission.Number)
	if refusal != nil {
		return (*problem)(refusal)
	}
	done, err := s.eraser.Erase(c.reading(), erasure.Request{Address: address, Tenant: c.tenant.ID})
	if refusal = view.ErasureRefused(err); refusal != nil {
		return (*problem)(refusal)
	} else if err != nil {
		return failed(err, "erasure")
	}
	return c.answer(view.ErasureStatus(&done), done)
}

func getErasure(s *Server, c *call) *problem {
	found, err := s.eraser.Get(c.reading(), c.tenant.ID, c.variable)
	return c.result("erasure", found, err)
}

type exportRequest struct {
	view.Person `json:",inline"`
	Cursor      protocol.ID `json:"cursor"`
}

func exportAddress(s *Server, c *call) *problem {
	var request exportRequest
	if p := c.decode(&request); p != nil {
		return p
	}
	address, refusal := request.Read(s.admission.Number)
	if refusal != nil {
		return (*problem)(refusal)
	}
	export, err := s.eraser.Export(c.reading(), erasure.Request{Address: address, Tenant: c.tenant.ID}, request.Cursor)
	return c.result("page", view.OfPersonalData(address, &export, c.config, func(m *message.Message) view.Message { return view.ForTenant(m, c.config, c.tenant) }), err)
}

// Holders erase an address from what this port keeps.
func (s *Server) Holders() erasure.Holders {
	return erasure.Holders{Before: s.uploads.Erase, After: eraseFromAnswers}
}

// eraseFromAnswers keeps each remembered answer, so that a request that is repeated still sends nothing. Only one whose key has the address goes.
func eraseFromAnswers(ctx context.Context, j *erasure.Job) error {
	return j.Edit(ctx, store.AnswersOf(j.Tenant), func(e *store.EntryWrite) bool {
		if e.Delete = j.Mentions.Distinct() && j.Mentions.In(store.AnswerKey(&e.Entry)); e.Delete || len(e.Value) < sha256.Size {
			return e.Delete
		}
		answer := string(e.Value[sha256.Size:])
		struck := answer
		for _, alias := range j.Aliases {
			struck = strings.ReplaceAll(struck, `"to":"`+alias+`"`, `"to":"`+mention.Mark+`"`)
		}
		if j.Mentions.MayBeIn(struck) {
			struck = personalMember.ReplaceAllStringFunc(struck, func(member string) string {
				parts := personalMember.FindStringSubmatch(member)
				if parts[1] == `"to":"` && !j.Mentions.Is(parts[2]) {
					return member
				}
				return parts[1] + j.Mentions.Strike(parts[2]) + `"`
			})
		}
		if struck != answer {
			e.Value = slices.Concat(e.Value[:sha256.Size], []byte(struck))
		}
		return struck != answer
	})
}

// personalMember finds, in what appendAnswer writes, the strings that may have an address.
var personalMember = regexp.MustCompile(`("(?:to|detail)":")((?:[^"\\]|\\.)*)"`)
