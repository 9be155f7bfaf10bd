package api

import (
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
)

func createKey(s *Server, c *call) *problem {
	var request catalog.KeyRequest
	if p := c.decode(&request); p != nil {
		return p
	}
	key, secret, err := s.catalog.Keys.Create(c.reading(), catalog.KeyManager{Key: c.key}, c.tenant.ID, request)
	c.Response.Header.Set("Cache-Control", "no-store")
	return c.result("key", view.NewKey{Key: key, APIKey: secret, CallbackSecret: webhook.CallbackSecret(c.config, c.tenant)}, err)
}

func listKeys(s *Server, c *call) *problem {
	page, err := s.catalog.Keys.List(c.reading(), c.tenant.ID)
	return c.result("page", page, err)
}

func revokeKey(s *Server, c *call) *problem {
	return c.done("key", s.catalog.Keys.Revoke(c.reading(), catalog.KeyManager{Key: c.key}, c.tenant.ID, c.variable))
}
