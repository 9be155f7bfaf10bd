package api

import (
	"context"
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/core/erasure"
	"github.com/shortwire-sms/shortwire/internal/model/mention"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// eraseFromAnswers strikes an address from the answers that are stored for Idempotency-Keys. They stay, so that a
// repeated request still sends nothing, unless the key itself has the address. Each begins with a digest of its request.
func eraseFromAnswers(ctx context.Context, j *erasure.Job) error {
	return j.Edit(ctx, store.AnswersOf(j.Tenant), func(e *store.EntryWrite) bool {
		if e.Delete = j.Mentions.Distinct() && j.Mentions.In(store.AnswerKey(&e.Entry)); e.Delete || len(e.Value) < sha256.Size {
			return e.Delete
		}
		answer := string(e.Value[sha256.Size:])
		struck := answer
		for _, alias := range j.Aliases {
			struck = strings.ReplaceAll(struck, `"to":"`+alias+`"`, `"to":"`+mention.Mark+`"`)
		}
		if j.Mentions.MayBeIn(struck) {
			struck = personalMember.ReplaceAllStringFunc(struck, func(member string) string {
				parts := personalMember.FindStringSubmatch(member)
				if parts[1] == `"to":"` && !j.Mentions.Is(parts[2]) {
					return member
				}
				return parts[1] + j.Mentions.Strike(parts[2]) + `"`
			})
		}
		if struck != answer {
			e.Value = slices.Concat(e.Value[:sha256.Size], []byte(struck))
		}
		return struck != answer
	})
}

// personalMember finds, in what appendAnswer writes, the strings that may have an address.
var personalMember = regexp.MustCompile(`("(?:to|detail)":")((?:[^"\\]|\\.)*)"`)
