package api

import (
	"github.com/shortwire-sms/shortwire/internal/core/erasure"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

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
	return c.result("page", view.OfPersonalData(address, &export, c.config, c.viewOf), err)
}

// Holders erase an address from what this port keeps.
func (s *Server) Holders() erasure.Holders {
	return erasure.Holders{Before: s.uploads.Erase, After: eraseFromAnswers}
}
