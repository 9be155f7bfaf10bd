// Package secret keeps passwords and keys out of logs and answers.
package secret

// Text must not be shown. Convert it to string to use it.
type Text string

func (Text) String() string { return "[hidden]" }

// MarshalText hides the secret from JSON and logs.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }
