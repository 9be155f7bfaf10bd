package api

import "github.com/shortwire-sms/shortwire/internal/policy/catalog"

func listSignatures(s *Server, c *call) *problem { return answerPage(c, s.catalog.Signatures) }

func applyForSignature(s *Server, c *call) *problem {
	var body struct {
		Name string `json:"name"`
	}
	if p := c.decode(&body); p != nil {
		return p
	}
	signature, err := s.catalog.ApplyForSignature(c.reading(), c.tenant.ID, body.Name)
	return c.result("signature", catalog.Named(signature, &c.config.Names), err)
}

func getSignature(s *Server, c *call) *problem {
	signature, err := s.catalog.Signature(c.reading(), c.tenant.ID, c.variable)
	return c.result("signature", catalog.Named(signature, &c.config.Names), err)
}

func deleteSignature(s *Server, c *call) *problem {
	return c.done("signature", s.catalog.DeleteSignature(c.reading(), c.tenant.Name, c.tenant.ID, c.variable))
}
