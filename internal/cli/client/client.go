// Package client calls the tenant API. The gateway's refusals are *view.Problem.
package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	defaultPatience       = time.Minute
	firstPause, lastPause = 100 * time.Millisecond, 5 * time.Second
)

// The default transport would dial again for most of a campaign's requests.
var defaultHTTP = &http.Client{
	Timeout:   2 * time.Minute,
	Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute},
}

// Client is one tenant's access to a gateway. It is safe for concurrent use.
//
// Every call is safe to repeat. It is tried again after a failure of the network or
// a 503, and for as long as the tenant's rate holds it back.
type Client struct {
	// URL is the API's root, such as http://127.0.0.1:8080.
	URL string
	Key string
	// HTTP may be nil.
	HTTP *http.Client
	// Patience is how long failures are tried again. Default one minute; negative for one try.
	Patience time.Duration
}

// failure is an error that may pass.
type failure struct {
	error
	// wait is what the gateway asked for, if it did.
	wait time.Duration
	// paced means that only the rate is in the way.
	paced bool
}

// file is a body that is sent as it is.
type file []byte

func call[T any](ctx context.Context, c *Client, method, path, idempotencyKey string, body any) (T, error) {
	answer, _, err := callForHeader[T](ctx, c, method, path, idempotencyKey, body)
	return answer, err
}

func callForHeader[T any](ctx context.Context, c *Client, method, path, idempotencyKey string, body any) (answer T, _ http.Header, err error) {
	encoded, isFile := body.(file)
	if body != nil && !isFile {
		// A repeat must have the same bytes, whatever the order of a map.
		if encoded, err = json.Marshal(body, json.Deterministic(true)); err != nil {
			return answer, nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(encoded))
	if err != nil || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return answer, nil, fmt.Errorf("the gateway's address %q is not an http:// or https:// URL", c.URL)
	}
	request.Header.Set("Authorization", "Bearer "+c.Key)
	if !isFile {
		request.Header.Set("Content-Type", "application/json")
	}
	if idempotencyKey != "" {
		request.Header.Set("Idempotency-Key", idempotencyKey)
	}
	got, err := c.persist(request)
	if err != nil || got.noContent {
		return answer, nil, err
	}
	if whole, isFile := any(&answer).(*file); isFile {
		*whole = got.body
	} else if err = json.Unmarshal(got.body, &answer); err != nil {
		err = fmt.Errorf("reading the gateway's answer: %w", err)
	}
	return answer, got.header, err
}

// success is an answer that is no refusal.
type success struct {
	header    http.Header
	body      []byte
	noContent bool
}

func (c *Client) persist(request *http.Request) (*success, error) {
	patience, since := cmp.Or(c.Patience, defaultPatience), time.Now()
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		got, err := c.try(request)
		failed, passing := errors.AsType[*failure](err)
		if !passing {
			return got, err
		}
		wait := cmp.Or(failed.wait, pause)
		if failed.paced {
			since = time.Now().Add(wait)
		}
		if time.Since(since)+wait > patience {
			return nil, failed.error
		}
		select {
		case <-time.After(wait):
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
}

func (c *Client) try(request *http.Request) (*success, error) {
	request = request.Clone(request.Context())
	request.Body, _ = request.GetBody() // It reads from memory.
	response, err := cmp.Or(c.HTTP, defaultHTTP).Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, &failure{error: fmt.Errorf("no answer from the gateway at %s: %w", request.URL.Host, failed.Err)}
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, &failure{error: err}
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return &success{response.Header, body, response.StatusCode == http.StatusNoContent}, nil
	}
	return nil, refusal(response, body)
}

// refusal is a failure unless waiting would not help, as with a spent quota.
func refusal(response *http.Response, body []byte) error {
	status, problem := response.StatusCode, new(view.Problem)
	if json.Unmarshal(body, problem) != nil || problem.Code == "" {
		problem = view.NewProblem(status, "unexpected_answer", "", "the server answered "+response.Status)
	}
	if problem.Code == "no_such_route" {
		problem.Detail = fmt.Sprintf("%s has no route %s; check that it is the right port", response.Request.URL.Host, response.Request.URL.Path)
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	paced := status == http.StatusTooManyRequests && seconds > 0
	if paced || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout {
		return &failure{problem, time.Duration(max(seconds, 0)) * time.Second, paced}
	}
	return problem
}
