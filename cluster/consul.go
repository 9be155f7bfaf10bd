package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/pause"
)

const (
	consulTimeout = 3 * time.Second
	// watchWait bounds a blocking query, and so how long a missed change goes unseen.
	watchWait = 5 * time.Second
)

func dialConsul(settings model.Cluster) (*api.Client, error) {
	options := &api.Config{Address: settings.Consul, Token: string(settings.Token)}
	if tls := settings.TLS; tls != nil {
		options.Scheme = "https"
		options.TLSConfig = api.TLSConfig{Address: tls.ServerName, CAFile: tls.CA, CertFile: tls.Cert, KeyFile: tls.Key}
	}
	client, err := api.NewClient(options)
	if err != nil {
		return nil, fmt.Errorf("cluster.consul: %w", err)
	}
	return client, nil
}

// watch repeats a blocking query, at most once an interval, until ctx ends. It
// calls after with the outcome of each.
func watch(ctx context.Context, interval time.Duration, query func(*api.QueryOptions) (*api.QueryMeta, error), after func(error)) {
	var index uint64
	for ok := true; ok; ok = pause.For(ctx, interval) == nil {
		call, cancel := context.WithTimeout(ctx, watchWait+consulTimeout)
		meta, err := query((&api.QueryOptions{WaitIndex: index, WaitTime: watchWait}).WithContext(call))
		cancel()
		// An index ahead of a restarted server's would sleep through real changes.
		if err != nil || meta.LastIndex < index {
			index = 0
		} else {
			index = meta.LastIndex
		}
		after(err)
	}
}
