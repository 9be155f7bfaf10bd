package admin

import (
	"time"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/actors/trace"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
)

const (
	defaultTraceSeconds = 60
	maxTraceSeconds     = 3600
)

func getActors(c *call) error {
	query := status.Query{
		Path: c.params.String("path"), Name: c.params.String("name"), State: c.params.String("state"),
		Offset: c.count("offset"), Limit: c.count("limit"), Depth: c.count("depth"),
	}
	everyNode := c.params.Choice("scope", "node", "cluster") == 1
	if err := c.checked(); err != nil {
		return err
	}
	if everyNode {
		return c.answer(clusterTree(c, query))
	}
	return c.answerUnless(c.Gateway.Tree(query))
}

type sessionChoice struct {
	Path string `json:"path"`
}

func restartSession(c *call) error {
	var request sessionChoice
	if err := c.decode(&request); err != nil {
		return err
	}
	if err := c.Gateway.RestartSession(request.Path); err != nil {
		return err
	}
	c.auditOrLog("session.restart", request.Path, c.config.Node.Name)
	return c.done(nil)
}

type traceRequest struct {
	Channel string `json:"channel"`
	Account string `json:"account"`
	Seconds int    `json:"seconds"`
}

type traceStarted struct {
	Until time.Time `json:"until"`
}

type traced struct {
	Items []trace.Line `json:"items"`
	// Until is absent when no trace is running.
	Until time.Time `json:"until,omitzero"`
}

func startTrace(c *call) error {
	request := traceRequest{Seconds: defaultTraceSeconds}
	if err := c.decode(&request); err != nil {
		return err
	}
	request.Channel, request.Account = search.Trim(request.Channel), search.Trim(request.Account)
	if request.Seconds < 0 || request.Seconds > maxTraceSeconds {
		return badField("seconds", "it must be from 1 to %d, or 0 to drop the trace", maxTraceSeconds)
	}
	duration := time.Duration(request.Seconds) * time.Second
	if err := c.Gateway.Trace(request.Channel, request.Account, duration); err != nil {
		return err
	}
	c.auditOrLog("trace.set", request.Channel+"/"+request.Account, duration.String())
	return c.answer(traceStarted{time.Now().Add(duration)})
}

func getTrace(c *call) error {
	channel, account, after := c.needed("channel"), c.needed("account"), c.count("after")
	revealed, err := c.reveal("trace.reveal", channel+"/"+account)
	if err != nil {
		return err
	}
	lines, err := c.Gateway.TraceLines(channel, account, uint64(after))
	since, failure := c.Core.Eraser.PrivateSince(c.ctx)
	for i := range lines {
		// A trace must work while the store does not.
		if line := &lines[i]; failure != nil || !line.At.After(since) {
			line.Anonymise()
		} else if !revealed {
			line.Private = nil
		}
	}
	return c.answerUnless(traced{lines, c.Gateway.TraceUntil(channel, account)}, err)
}
