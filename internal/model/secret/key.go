package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"strings"
)

// KeyFile is the name, in a node's data folder, of the key that it generated or was given by its cluster.
const KeyFile = "secrets.key"

// Key encrypts with AES-256-GCM. It is long random text, never a password, so one hash makes it the cipher's key.
type Key string

// NewKey returns a random key.
func NewKey() Key { return Key(rand.Text() + rand.Text()) }

// KeyIn returns the key that a file holds.
func KeyIn(file []byte) Key { return Key(strings.TrimSpace(string(file))) }

func (Key) String() string { return Hidden }

func (k Key) cipher() cipher.AEAD {
	digest := sha256.Sum256([]byte(k))
	block, _ := aes.NewCipher(digest[:])           // 32 bytes are a valid size.
	aead, _ := cipher.NewGCMWithRandomNonce(block) // It takes any AES block.
	return aead
}

// Seal encrypts text. The purpose is not secret, and must be given again to open it.
func (k Key) Seal(text []byte, purpose string) []byte {
	return k.cipher().Seal(nil, nil, text, []byte(purpose))
}

// Open is the reverse of Seal. ok is false for no key, another key or purpose, or for damage.
func (k Key) Open(sealed []byte, purpose string) (text []byte, ok bool) {
	if k == "" {
		return nil, false
	}
	text, err := k.cipher().Open(nil, nil, sealed, []byte(purpose))
	return text, err == nil
}
