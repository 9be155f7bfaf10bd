package cluster

import (
	"context"
	"fmt"

	"github.com/hashicorp/consul/api"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// The store has the text that counts. Consul's key only tells nodes when to look.
var sharedKey = store.Key{Space: store.Cluster, Name: "config"}

func versionKey(settings model.Cluster) string { return settings.Service + "/config/version" }

// SharedWrite returns the write that stores a configuration which the caller has validated.
func SharedWrite(text []byte) store.EntryWrite {
	return store.EntryWrite{Entry: store.Entry{Key: sharedKey, Value: text}}
}

// Announce tells the nodes of a configuration that has been stored, and returns its
// version, which is a digest of the text.
func Announce(ctx context.Context, settings model.Cluster, text []byte) (version string, _ error) {
	version = digest(text)
	client, err := dialConsul(settings)
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, consulTimeout)
		defer cancel()
		_, err = client.KV().Put(&api.KVPair{Key: versionKey(settings), Value: []byte(version)}, new(api.WriteOptions).WithContext(ctx))
	}
	if err != nil {
		return version, fmt.Errorf("version %s is stored and nodes will find it within seconds, but Consul did not announce it: %w", version, err)
	}
	return version, nil
}

// Shared returns the configuration that was pushed last. If none was, version is empty.
func Shared(ctx context.Context, reader store.Reader) (text []byte, version string, err error) {
	entries, err := reader.Entries(ctx, []store.Key{sharedKey})
	if err != nil || entries[0].Version == 0 {
		return nil, "", err
	}
	return entries[0].Value, digest(entries[0].Value), nil
}

// Follow calls apply, on a goroutine of its own, with the shared configuration and
// then with each new version. If apply fails, the node reports the error beside the
// version that it still runs, and tries again every few seconds. Without Consul,
// Follow does nothing. Call it once, before Close.
func (c *Coordinator) Follow(reader store.Reader, apply func(text []byte) error) {
	if c.consul == nil {
		return
	}
	c.background.Go(func() {
		watch(c.ctx, c.settings.Lease.Beat, func(options *api.QueryOptions) (*api.QueryMeta, error) {
			_, meta, err := c.consul.client.KV().Get(versionKey(c.settings), options)
			return meta, err
		}, func(error) { c.adopt(reader, apply) })
	})
}

func (c *Coordinator) adopt(reader store.Reader, apply func(text []byte) error) {
	text, version, err := Shared(c.ctx, reader)
	if err != nil || version == "" {
		return // The keeper reports an outage of the store.
	}
	self := c.member()
	if version != self.ConfigVersion {
		err = apply(text)
	}
	if err == nil {
		c.update(func(self *Member) { self.ConfigVersion, self.ConfigError = version, "" })
		return
	}
	if problem := fmt.Sprintf("version %s: %v", version, err); problem != self.ConfigError {
		c.log.Error().Err(err).Str("version", version).Msg("kept the old configuration")
		c.update(func(self *Member) { self.ConfigError = problem })
	}
}
