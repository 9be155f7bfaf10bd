package api

import (
	"bytes"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

const (
	// chunked is fasthttp's length for a body that states none.
	chunked = -1
	// unreadLength carries the length of a refused body from headReceived to the handler.
	unreadLength = "Shortwire-Unread-Length"
	// Once a batch over largeBatch has been refused for its tenant's rate, others are
	// refused unread for ratePause, which is the shortest Retry-After.
	largeBatch = 64 << 10
	ratePause  = time.Second
)

// earlyRefuser refuses a request from its head alone, so that its body is never read.
type earlyRefuser struct {
	keys authenticator
	// pausedBatches has, by tenant id, the time.Time until which large batches are not read.
	pausedBatches sync.Map
}

// headReceived is fasthttp's hook. fasthttp waits for the start of a body before it calls the handler,
// so a request that will be refused is made into one without a body.
func (e *earlyRefuser) headReceived(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	length := header.ContentLength()
	if length <= freeSize && length != chunked {
		return fasthttp.RequestConfig{}
	}
	if e.checkHead(e.keys.config.Load(), header, length) != nil {
		header.SetContentLength(0)
		header.Del(fasthttp.HeaderExpect)
		header.Set(unreadLength, strconv.Itoa(length))
	}
	// On a server that streams, this is how much is read before the handler runs.
	return fasthttp.RequestConfig{MaxRequestBodySize: 1}
}

// refusal returns the problem of a request whose body headReceived has left unread, or nil.
func (e *earlyRefuser) refusal(c *call) *problem {
	header := &c.Request.Header
	if header.ContentLength() != 0 || header.Peek(unreadLength) == nil {
		return nil
	}
	c.meter.unread = true
	length, _ := strconv.Atoi(string(header.Peek(unreadLength)))
	if p := e.checkHead(c.config, header, length); p != nil {
		return p
	}
	return tooFast() // The cause has passed since, but the body is gone.
}

func (e *earlyRefuser) checkHead(cfg *model.Config, header *fasthttp.RequestHeader, length int) *problem {
	path, _, _ := bytes.Cut(header.RequestURI(), []byte("?"))
	needsKey := bytes.Contains(path, []byte("/v1/"))
	tenant, _, badKey := e.keys.identify(cfg, header)
	switch {
	case accountOf(cfg, string(path)) != nil && length <= supplier.MaxBody:
		return nil
	case needsKey && tenant == nil && badKey.retryable():
		return badKey
	case tenant != nil && takesFile(string(header.Method()), string(path)):
		return nil
	case length > MaxBody, length > maxStrangerBody && (tenant == nil || !needsKey):
		return tooLarge()
	case !needsKey:
		return nil
	case tenant == nil:
		return badKey
	// A repeat of a request that succeeded gets its answer, whatever has changed since.
	case !bytes.HasSuffix(path, []byte("/v1/messages")) || repeatable(header):
		return nil
	case tenant.Suspended:
		return refuseSuspended(tenant)
	}
	if until, paused := e.pausedBatches.Load(tenant.ID); paused && length > largeBatch && time.Now().Before(until.(time.Time)) {
		return tooFast()
	}
	return nil
}

// noteRate spares the node from decoding batch after batch only to refuse each.
func (e *earlyRefuser) noteRate(c *call, p *problem) {
	if p.Code == rateExceeded && c.meter.size > largeBatch && !repeatable(&c.Request.Header) {
		e.pausedBatches.Store(c.tenant.ID, time.Now().Add(ratePause))
	}
}

func repeatable(header *fasthttp.RequestHeader) bool { return len(header.Peek("Idempotency-Key")) > 0 }

const rateExceeded = "rate_exceeded"

func tooFast() *problem {
	return newProblem(http.StatusTooManyRequests, rateExceeded, "", "a large batch has just been refused for your rate, so this one was not read")
}

func tooLarge() *problem {
	return newProblem(http.StatusRequestEntityTooLarge, "body_too_large", "",
		"a body may have %d bytes, or %d without a valid API key", MaxBody, maxStrangerBody)
}
