package store

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Fact is a small value that the engine finds by key, such as the answer to an
// idempotent request. It is stored as an entry.
type Fact[V any] struct {
	Key  Key
	form *form[V]
}

type form[V any] struct {
	encode func(V) []byte
	decode func([]byte) V
}

func (f *form[V]) fact(space Space, fields ...string) Fact[V] {
	return Fact[V]{Key{space, strings.Join(fields, "\x00")}, f}
}

// Read returns a fact's value, and whether it is stored.
func (f Fact[V]) Read(ctx context.Context, from Reader) (value V, found bool, _ error) {
	entries, err := from.Entries(ctx, []Key{f.Key})
	if err != nil || entries[0].Version == 0 {
		return value, false, err
	}
	return f.form.decode(entries[0].Value), true, nil
}

// Write returns the write that sets a fact until it expires; 0 is never.
func (f Fact[V]) Write(value V, expires message.Time) EntryWrite {
	return EntryWrite{Entry: Entry{Key: f.Key, Value: f.form.encode(value), Expires: int64(expires) / 1000}}
}

// Answer is what a tenant's request with an idempotency key was answered.
func Answer(tenant, key string) Fact[[]byte] { return bytesForm.fact(answers, tenant, key) }

// ReplySeen is set for a while once a supplier's account has given a reply under an id.
func ReplySeen(account, id string) Fact[[]byte] { return bytesForm.fact(replyIDs, account, id) }

// Alias is the messages for which a tenant holds an id that is not one of ours, or is shared.
func Alias(tenant, id string) Fact[[]protocol.ID] { return idsForm.fact(aliases, tenant, id) }

// JoinedInto is the message that a submitted part became a part of.
func JoinedInto(part protocol.ID) Fact[[]protocol.ID] {
	return idsForm.fact(joinedParts, part.String())
}

// OpenAssemblies is the long messages that a part may belong to. A reply has no tenant
// yet, and its Service is the account that it came by.
func OpenAssemblies(part *message.Message) Fact[[]protocol.ID] {
	source, concat := part.Tenant, part.Fragments[0].Concat
	if part.Inbound {
		source = "\x01" + part.Service
	}
	return idsForm.fact(assemblies, source, part.Origin.Via, part.From, part.To, string([]byte{byte(concat.Ref >> 8), byte(concat.Ref), concat.Total}))
}

// Conversation is the tenant that last wrote to a phone from a shared number, and the sender that it used.
// Phone is the number by which it knows the phone, when a rule changed that.
type Conversation struct{ Tenant, Sender, Phone string }

// LastWriter is the conversation between one of our numbers and a phone.
func LastWriter(ours, phone string) Fact[Conversation] {
	return conversationForm.fact(conversations, strings.TrimPrefix(ours, "+"), phone)
}

// ErasedWriter is what an erasure leaves of LastWriter, so that the phone's STOP still finds its tenant. It has no address.
func ErasedWriter(ours, phone string) Fact[Conversation] { return LastWriter(ours, hashed(phone)) }

// Sending is one message that counts against a limit for its recipient.
type Sending struct {
	Class model.Class
	At    message.Time
}

// HashMark begins the hash that stands for an address in a name. No address begins so.
const HashMark = "\x01"

func hashed(address string) string {
	var hash [8]byte
	binary.BigEndian.PutUint64(hash[:], xxhash.Sum64String(address))
	return HashMark + string(hash[:])
}

// RecentSendings is a tenant's latest messages to an address, oldest first. Its name has only a
// hash of the address, so an erasure can leave it, and a tenant cannot erase its way round a limit.
func RecentSendings(tenant, address string) Fact[[]Sending] {
	return sendingsForm.fact(recentSendings, tenant, hashed(address))
}

// RecentAnswers is RecentSendings for the answers to a phone's replies.
func RecentAnswers(tenant, phone string) Fact[[]Sending] {
	return RecentSendings(tenant, "answers to "+phone)
}

// CampaignTexts has a digest of each text that a campaign has sent to an address.
func CampaignTexts(tenant, campaign, address string) Fact[[]uint64] {
	return digestsForm.fact(campaignTexts, tenant, campaign, address)
}

// Hold keeps a tenant's marketing on a route from every account but the one that was banned while carrying it.
type Hold struct {
	Tenant, Route, Account string
	Since                  message.Time
}

// MarketingHold is the hold of one tenant and route.
func MarketingHold(tenant, route string) Fact[Hold] { return holdForm.fact(holds, tenant, route) }

// MarketingHolds lists every hold.
func MarketingHolds(ctx context.Context, from Reader) (all []Hold, _ error) {
	for e, err := range Entries(ctx, from, EntryRange{Space: holds, Limit: JournalPage}) {
		if err != nil {
			return nil, err
		}
		all = append(all, holdForm.decode(e.Value))
	}
	return all, nil
}

// Restore is the last backup that the store was restored from.
type Restore struct {
	Backup string
	At     message.Time
}

// LastRestore is absent from a store that has never been restored.
var LastRestore = jsonForm[Restore]().fact(Cluster, "restored")

// Probe is written to learn whether a store that has failed works again.
var Probe = bytesForm.fact(Cluster, "probe")

const sendingClassShift = 56

var (
	same         = func(b []byte) []byte { return b }
	bytesForm    = &form[[]byte]{same, same}
	idsForm      = wordsForm(func(id protocol.ID) uint64 { return uint64(id) }, func(n uint64) protocol.ID { return protocol.ID(n) })
	digestsForm  = wordsForm(func(n uint64) uint64 { return n }, func(n uint64) uint64 { return n })
	sendingsForm = wordsForm(
		func(s Sending) uint64 { return uint64(s.Class)<<sendingClassShift | uint64(s.At) },
		func(n uint64) Sending {
			return Sending{model.Class(n >> sendingClassShift), message.Time(n & (1<<sendingClassShift - 1))}
		})
	conversationForm = &form[Conversation]{
		func(c Conversation) []byte { return []byte(c.Tenant + "\x00" + c.Sender + "\x00" + c.Phone) },
		func(b []byte) (c Conversation) {
			c.Tenant, c.Sender, _ = strings.Cut(string(b), "\x00")
			c.Sender, c.Phone, _ = strings.Cut(c.Sender, "\x00")
			return c
		},
	}
	holdForm = jsonForm[Hold]()
)

// wordsForm stores each element of a list in 8 bytes.
func wordsForm[T any](toWord func(T) uint64, fromWord func(uint64) T) *form[[]T] {
	return &form[[]T]{
		func(list []T) (b []byte) {
			for _, each := range list {
				b = binary.BigEndian.AppendUint64(b, toWord(each))
			}
			return b
		},
		func(b []byte) (list []T) {
			for ; len(b) >= 8; b = b[8:] {
				list = append(list, fromWord(binary.BigEndian.Uint64(b)))
			}
			return list
		},
	}
}

// jsonForm is for structs of strings and numbers, which JSON can always hold.
func jsonForm[T Hold | Restore | OwedNotice]() *form[T] {
	return &form[T]{
		func(value T) []byte {
			b, _ := json.Marshal(value)
			return b
		},
		func(b []byte) (value T) {
			_ = json.Unmarshal(b, &value)
			return value
		},
	}
}
