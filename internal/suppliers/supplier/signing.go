package supplier

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"net/http"
	"strings"
	"time"
)

// HexSHA256 is in lower case.
func HexSHA256(data string) string {
	sum := sha256.Sum256([]byte(data))
	return hex.EncodeToString(sum[:])
}

// HMAC returns the raw bytes.
func HMAC(digest func() hash.Hash, key, data string) string {
	mac := hmac.New(digest, []byte(key))
	mac.Write([]byte(data))
	return string(mac.Sum(nil))
}

// Same compares signatures in a time that says nothing of them.
func Same(given, wanted string) bool { return hmac.Equal([]byte(given), []byte(wanted)) }

// Canonical is the text that Alibaba and Tencent both hash to sign a request. headers are in lower case and in order.
func Canonical(r *http.Request, headers []string, body []byte) string {
	var block strings.Builder
	for _, name := range headers {
		value := r.Header.Get(name)
		if name == "host" {
			value = r.URL.Host
		}
		block.WriteString(name + ":" + value + "\n")
	}
	return strings.Join([]string{r.Method, r.URL.EscapedPath(), r.URL.RawQuery, block.String(), strings.Join(headers, ";"), HexSHA256(string(body))}, "\n")
}

// Beijing is the zone of the Chinese providers' times.
var Beijing = time.FixedZone("CST", 8*60*60)
