package transport

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
)

// writeCertificate makes a self-signed certificate for 127.0.0.1.
func writeCertificate(t *testing.T, dir string) *config.ServerTLS {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	write := func(kind string, der []byte, err error) string {
		require.NoError(t, err)
		path := filepath.Join(dir, kind)
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	return &config.ServerTLS{Cert: write("CERTIFICATE", cert, certErr), Key: write("PRIVATE KEY", key, keyErr)}
}

func TestServerFollowsARenewal(t *testing.T) {
	served, renewed := writeCertificate(t, t.TempDir()), writeCertificate(t, t.TempDir())
	address := serve(t, config.Gate{TLS: served}, tellAddress)
	verifyWith := func(ca string) error {
		_, err := fetch(t, Target{Addresses: []string{address}, TLS: &config.ClientTLS{CA: ca}})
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
	target := Target{Addresses: []string{serve(t, config.Gate{TLS: server}, tellAddress)}, TLS: &config.ClientTLS{CA: server.Cert}}
	_, err := fetch(t, target)
	require.Error(t, err)

	target.TLS.Cert, target.TLS.Key = client.Cert, client.Key
	seen, err := fetch(t, target)
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1", seen)
}
