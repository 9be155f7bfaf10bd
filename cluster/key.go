package cluster

import (
	"context"

	"github.com/hashicorp/consul/api"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
)

// KeyInConsul is where a cluster's nodes find the generated key to the stored secrets, which the store must not hold.
type KeyInConsul struct{ Settings model.Cluster }

func (k KeyInConsul) name() string { return k.Settings.Service + "/secret-key" }

func (k KeyInConsul) String() string { return "Consul's " + k.name() }

// Load returns "" if there is none.
func (k KeyInConsul) Load(ctx context.Context) (secret.Key, error) {
	client, err := dialConsul(k.Settings)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, consulTimeout)
	defer cancel()
	pair, _, err := client.KV().Get(k.name(), (&api.QueryOptions{RequireConsistent: true}).WithContext(ctx))
	if err != nil || pair == nil {
		return "", err
	}
	return secret.KeyIn(pair.Value), nil
}

// Keep stores a key unless there is one, and returns the one that is there.
func (k KeyInConsul) Keep(ctx context.Context, key secret.Key) (secret.Key, error) {
	client, err := dialConsul(k.Settings)
	if err != nil {
		return "", err
	}
	brief, cancel := context.WithTimeout(ctx, consulTimeout)
	defer cancel()
	if stored, _, err := client.KV().CAS(&api.KVPair{Key: k.name(), Value: []byte(key)}, new(api.WriteOptions).WithContext(brief)); err != nil || stored {
		return key, err
	}
	return k.Load(ctx)
}
