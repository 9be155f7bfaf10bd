package api

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/shortwire-sms/shortwire/actors"
	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

// takeCallback takes a supplier's receipts and replies. The secret in the path says whose they are.
func takeCallback(s *Server, c *call, path string) *problem {
	secret, account := secretOf(path), accountOf(c.config, path)
	if account == nil || s.gateway == nil {
		return noSuchRoute()
	}
	c.meter.party = edge.Suppliers
	if p := c.meter.countConnection(true); p != nil {
		return p
	}
	if p := c.meter.readBody(supplier.MaxBody); p != nil {
		return p
	}
	if p := c.meter.awaitTurns(nil); p != nil {
		return p
	}
	query := string(c.URI().QueryString())
	call := &supplier.Callback{
		Method: string(c.Method()), URL: account.PublicURL + path, Path: path[len(model.CallbackPath)+len(secret):], Body: c.PostBody(),
		Header: func(name string) string { return string(c.Request.Header.Peek(name)) },
	}
	if query != "" {
		call.URL += "?" + query
	}
	call.Query, _ = url.ParseQuery(strings.ReplaceAll(query, ";", "%3B")) // A supplier judges the values that can be read.
	c.meter.decoded()
	response, err := s.gateway.Callback(account.ID, call)
	switch {
	case errors.Is(err, actors.ErrNoCallbacks):
		return noSuchRoute()
	case errors.Is(err, actors.ErrNotStored):
		return newProblem(http.StatusServiceUnavailable, "unavailable", "", "the call could not be stored; make it again")
	case errors.Is(err, supplier.ErrSignature):
		return newProblem(http.StatusForbidden, "bad_signature", "", "%v", err)
	case err != nil:
		return badField("", "the call cannot be read: %v", err)
	}
	if response.ContentType != "" {
		c.SetContentType(response.ContentType)
	}
	c.Response.Header.Set("X-Content-Type-Options", "nosniff")
	c.SetBodyString(response.Body)
	return nil
}

func secretOf(path string) string {
	secret, _, _ := strings.Cut(strings.TrimPrefix(path, model.CallbackPath), "/")
	return secret
}

// accountOf returns nil unless a path is some account's callback URL.
func accountOf(cfg *model.Config, path string) *model.Account {
	if !strings.HasPrefix(path, model.CallbackPath) {
		return nil
	}
	return cfg.AccountByCallback(secretOf(path))
}
