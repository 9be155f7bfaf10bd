package admin

import (
	"strings"

	"github.com/shortwire-sms/shortwire/internal/web/timeline"
)

const tenantRemoved, tenantSuspended = "tenant_removed", "tenant_suspended"

// committerFailures are the causes of the failures of an event that the committer words itself.
var committerFailures = map[string]string{"no answer in time": "timeout", "the tenant did not connect": "tenant_not_connected"}

// splitFailure parts an event's last error, which is written "cause: sentence".
func splitFailure(failure string) (cause, sentence string) {
	if cause, sentence, ok := strings.Cut(failure, ": "); ok && timeline.IsCause(cause) {
		return cause, sentence
	}
	return committerFailures[failure], failure
}
