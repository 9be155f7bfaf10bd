package testenv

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

	"github.com/stretchr/testify/require"
)

// Certificate writes a self-signed certificate for 127.0.0.1, and its key.
func Certificate(t testing.TB, dir string) (certPath, keyPath string) {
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
	return write("CERTIFICATE", cert, certErr), write("PRIVATE KEY", key, keyErr)
}
