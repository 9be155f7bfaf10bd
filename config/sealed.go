package config

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
)

const (
	sealedPrefix  = "sealed:"
	sealedPurpose = "a value of the configuration"
)

func sealedReference(key secret.Key, value string) string {
	return "${" + sealedPrefix + base64.RawURLEncoding.EncodeToString(key.Seal([]byte(value), sealedPurpose)) + "}"
}

// sealingKeys reads the key in the data folder only when a sealed value calls for it.
func sealingKeys(settings model.Store, dataDir string) func() ([]secret.Key, error) {
	return sync.OnceValues(func() ([]secret.Key, error) {
		text, err := os.ReadFile(filepath.Join(dataDir, secret.KeyFile))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && settings.SecretKey == "" {
			return nil, fmt.Errorf("%w; let this user read the key, which opens sealed values", err)
		}
		return []secret.Key{secret.Key(settings.SecretKey), secret.Key(settings.PreviousSecretKey), secret.KeyIn(text)}, nil
	})
}

func (l *loader) unseal(encoded string) (string, error) {
	if l.keys == nil {
		return "", errors.New("this value is needed to find the key, so it cannot be sealed; write it plainly or as ${NAME}")
	}
	keys, err := l.keys()
	if err != nil {
		return "", err
	}
	if sealed, err := base64.RawURLEncoding.DecodeString(encoded); err == nil {
		for _, key := range keys {
			if text, ok := key.Open(sealed, sealedPurpose); ok {
				return string(text), nil
			}
		}
	}
	return "", fmt.Errorf("this node has no key that opens the sealed value; give it the store.secret_key, or the %s in node.data_dir, of the node that exported it", secret.KeyFile)
}
