package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"os"
	"syscall"
	"time"

	"github.com/valyala/fasthttp"
)

// describe says why a call got no answer: a stable name for the cause, a colon, and a sentence.
func describe(err error, timeout time.Duration) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "unknown_host: the name " + lookup.Name + " cannot be resolved"
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "bad_certificate: " + certificate.Err.Error()
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, fasthttp.ErrTimeout), errors.Is(err, os.ErrDeadlineExceeded):
		return "timeout: the endpoint did not answer within " + timeout.String()
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection_refused: nothing listens at the endpoint's address"
	case wasClosed(err):
		return "connection_closed: the endpoint closed the connection without answering"
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return "network_error: " + failed.Error()
	}
	// The library's own errors quote what the endpoint sent.
	return "network_error: the endpoint's answer is not HTTP/1.1, or its TLS handshake failed"
}

// withoutURL leaves out the URL, which may hold a secret or a message's text.
func withoutURL(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}
