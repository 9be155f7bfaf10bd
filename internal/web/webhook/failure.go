package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/url"
	"syscall"
	"time"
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
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout: the endpoint did not answer within " + timeout.String()
	case errors.Is(err, context.Canceled):
		return "shutdown: the gateway stopped during the call"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection_refused: nothing listens at the endpoint's address"
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET):
		return "connection_closed: the endpoint closed the connection without answering"
	}
	return "network_error: " + withoutURL(err).Error()
}

// withoutURL leaves out the URL, which may hold a secret or a message's text.
func withoutURL(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}
