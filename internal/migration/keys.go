package migration

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/released"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The released index leads from a carrier's id to its part, and a part now has its own key.
// So the index is first written again by part, into a space that lasts for the migration.
// That takes no memory, and holds whatever the configuration has become since the part left.
const partKeys store.Space = 200

var be = binary.BigEndian

func partKeyName(ref released.PartRef) store.Key {
	name := be.AppendUint16(be.AppendUint64(nil, uint64(ref.Message)), uint16(ref.Attempt))
	return store.Key{Space: partKeys, Name: string(append(name, byte(ref.Part)))}
}

// noteKey relies on the entry's name being the very bytes that message.KeyOf hashes.
func noteKey(e *store.Entry, batch *store.Batch) error {
	ref, err := released.DecodePartRef(e)
	key := be.AppendUint64(nil, max(xxhash.Sum64String(e.Name), 1))
	batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: partKeyName(ref), Value: key}})
	return err
}

func (m *migration) noteLoggedKeys(p *page) (err error) {
	var entries []store.Entry
	if entries, p.At, err = m.from.LoggedIDs(p.ctx, p.At); err != nil {
		return err
	}
	return p.convertEach(entries, noteKey)
}

// openPart is a part whose receipt may still come.
type openPart struct {
	*message.Part
	ref     released.PartRef
	attempt *message.Attempt
}

// configuredKey is 0 if the account is no longer configured.
func (part *openPart) configuredKey(cfg *model.Config) message.ReceiptKey {
	i := slices.IndexFunc(cfg.Channels, func(c model.Channel) bool { return c.Name == part.attempt.Channel })
	if i < 0 {
		return 0
	}
	channel := &cfg.Channels[i]
	for j := range channel.Accounts {
		if a := &channel.Accounts[j]; model.AccountPath(channel.Name, a.Name) == part.attempt.Account {
			return message.KeyOf(channel, &model.Account{Login: a.Login, ReceiptScope: channel.Name}, part.CarrierID, channel.MessageIDs.Response)
		}
	}
	return 0
}

func openParts(changes []*store.Change) (parts []openPart) {
	for _, c := range changes {
		m := c.Message
		if m == nil || m.Done != 0 || m.Origin.Receipt == protocol.NoReceipt {
			continue
		}
		for i := range m.Attempts {
			attempt := &m.Attempts[i]
			for j := range attempt.Parts {
				if part := &attempt.Parts[j]; part.CarrierID != "" && part.State != message.Reported {
					parts = append(parts, openPart{part, released.PartRef{Message: m.ID, Attempt: i, Part: j}, attempt})
				}
			}
		}
	}
	return parts
}

// giveIndexedKeys leaves a part with no key if its carrier has since given the id to another.
func (m *migration) giveIndexedKeys(p *page) error {
	parts := openParts(p.Changes)
	if len(parts) == 0 {
		return nil
	}
	names := make([]store.Key, len(parts))
	for i := range parts {
		names[i] = partKeyName(parts[i].ref)
	}
	entries, err := m.to.Entries(p.ctx, names)
	for i, e := range entries {
		if e.Version != 0 {
			parts[i].give(message.ReceiptKey(be.Uint64(e.Value)))
		}
	}
	return err
}

// give sets the key of all the attempt's parts that have this one's id, as some carriers give one to a whole message.
func (part *openPart) give(key message.ReceiptKey) {
	for i := range part.attempt.Parts {
		if each := &part.attempt.Parts[i]; each.CarrierID == part.CarrierID {
			each.Key = key
		}
	}
}

// giveUnindexedKeys is for records in flight, whose ids the released program indexed only
// when their receipts were slow. An id goes to the part that was answered last.
func (m *migration) giveUnindexedKeys(p *page) error {
	var keys []message.ReceiptKey
	latest := map[message.ReceiptKey]openPart{}
	for _, part := range openParts(p.Changes) {
		key := part.Key
		if key == 0 && !part.attempt.GivenUp {
			key = part.configuredKey(m.config)
		}
		if other, known := latest[key]; key != 0 && (!known || other.Answered <= part.Answered) {
			keys, latest[key] = append(keys, key), part
		}
		part.Key = 0
	}
	if len(keys) == 0 {
		return nil
	}
	holders, err := p.tx.Awaiting(keys)
	for i, holder := range holders {
		if part := latest[keys[i]]; answeredAt(holder.Message, keys[i]) <= part.Answered {
			part.give(keys[i])
		}
	}
	return err
}

// answeredAt is when a message, which may be nil, was given the id that has a key.
func answeredAt(m *message.Message, key message.ReceiptKey) (at message.Time) {
	for i := 0; m != nil && i < len(m.Attempts); i++ {
		for j := range m.Attempts[i].Parts {
			if part := &m.Attempts[i].Parts[j]; part.Key == key {
				at = max(at, part.Answered)
			}
		}
	}
	return at
}
