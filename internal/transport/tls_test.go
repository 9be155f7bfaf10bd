package transport

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func writeCertificate(t *testing.T, dir string) *model.ServerTLS {
	cert, key := testenv.Certificate(t, dir)
	return &model.ServerTLS{Cert: cert, Key: key}
}

func TestServerFollowsARenewal(t *testing.T) {
	served, renewed := writeCertificate(t, t.TempDir()), writeCertificate(t, t.TempDir())
	address := serve(t, model.Gate{TLS: served}, tellAddress)
	verifyWith := func(ca string) error {
		_, err := fetch(t, Target{Addresses: []string{address}, TLS: &model.ClientTLS{CA: ca}})
		return err
	}
	require.ErrorContains(t, verifyWith(renewed.Cert), "unknown authority")

	require.NoError(t, os.Rename(renewed.Key, served.Key))
	require.NoError(t, verifyWith(served.Cert), "halfway, the old pair serves")

	require.NoError(t, os.Chtimes(renewed.Cert, time.Time{}, time.Now().Add(time.Minute)))
	require.NoError(t, os.Rename(renewed.Cert, served.Cert))
	assert.NoError(t, verifyWith(served.Cert))
}

func TestClientCertificateIsRequired(t *testing.T) {
	server, client := writeCertificate(t, t.TempDir()), writeCertificate(t, t.TempDir())
	server.ClientCA = client.Cert
	target := Target{Addresses: []string{serve(t, model.Gate{TLS: server}, tellAddress)}, TLS: &model.ClientTLS{CA: server.Cert}}
	_, err := fetch(t, target)
	require.Error(t, err)

	target.TLS.Cert, target.TLS.Key = client.Cert, client.Key
	seen, err := fetch(t, target)
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1", seen)
}
