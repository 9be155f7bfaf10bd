package transport

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// ClientTLS reads the files that settings name. It returns nil for nil.
func ClientTLS(settings *model.ClientTLS) (*tls.Config, error) {
	if settings == nil {
		return nil, nil
	}
	tlsConfig, authorities, err := loadTLS(settings.Cert, settings.Key, settings.CA)
	if err != nil {
		return nil, err
	}
	tlsConfig.ServerName, tlsConfig.RootCAs = settings.ServerName, authorities
	return tlsConfig, nil
}

// ServerTLS returns a configuration that reads its files again when they
// change, and keeps the last good ones while they are unusable, as they are
// halfway through a renewal. It returns nil for nil.
func ServerTLS(settings *model.ServerTLS) (*tls.Config, error) {
	if settings == nil {
		return nil, nil
	}
	files := &serverFiles{settings: *settings}
	if err := files.refresh(); err != nil {
		return nil, err
	}
	return &tls.Config{GetConfigForClient: files.current}, nil
}

// fileVersion changes when a file does.
type fileVersion struct{ size, modified int64 }

type serverFiles struct {
	settings model.ServerTLS

	mu       sync.Mutex
	versions [3]fileVersion
	loaded   *tls.Config
}

func (f *serverFiles) current(*tls.ClientHelloInfo) (*tls.Config, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = f.refresh() // The last good files still serve.
	return f.loaded, nil
}

func (f *serverFiles) refresh() error {
	var versions [3]fileVersion
	for i, path := range []string{f.settings.Cert, f.settings.Key, f.settings.ClientCA} {
		if info, err := os.Stat(path); err == nil {
			versions[i] = fileVersion{info.Size(), info.ModTime().UnixNano()}
		}
	}
	if f.loaded != nil && versions == f.versions {
		return nil
	}
	loaded, authorities, err := loadTLS(f.settings.Cert, f.settings.Key, f.settings.ClientCA)
	if err != nil {
		return err
	}
	if authorities != nil {
		loaded.ClientCAs, loaded.ClientAuth = authorities, tls.RequireAndVerifyClientCert
	}
	f.loaded, f.versions = loaded, versions
	return nil
}

// loadTLS reads our own certificate and the authorities that we trust, each of
// which is optional.
func loadTLS(cert, key, ca string) (*tls.Config, *x509.CertPool, error) {
	tlsConfig := &tls.Config{MinVersion: tls.VersionTLS12}
	if cert != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return nil, nil, fmt.Errorf("certificate %s: %w", cert, err)
		}
		tlsConfig.Certificates = []tls.Certificate{pair}
	}
	if ca == "" {
		return tlsConfig, nil, nil
	}
	text, err := os.ReadFile(ca)
	if err != nil {
		return nil, nil, err
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, nil, fmt.Errorf("%s holds no certificate", ca)
	}
	return tlsConfig, authorities, nil
}
