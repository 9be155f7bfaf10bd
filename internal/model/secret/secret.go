// Package secret keeps passwords and keys out of logs and answers, and encrypts them.
package secret

// Text must not be shown. Convert it to string to use it.
type Text string

// Hidden stands where a secret is not shown.
const Hidden = "[hidden]"

func (Text) String() string { return Hidden }

// MarshalText hides the secret from JSON and logs.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }
