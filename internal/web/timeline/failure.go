package timeline

import "strings"

// committerFailures are the causes of the failures of an event that the committer words itself.
var committerFailures = map[string]string{"no answer in time": "timeout", "the tenant did not connect": "tenant_not_connected"}

// SplitFailure parts an event's last error, which is written "cause: sentence".
func SplitFailure(failure string) (cause, sentence string) {
	if cause, sentence, ok := strings.Cut(failure, ": "); ok && IsCause(cause) {
		return cause, sentence
	}
	return committerFailures[failure], failure
}
