package model

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// CheckLiveChange returns an error that names the keys in which next differs
// from c and which cannot change while the node runs.
func (c *Config) CheckLiveChange(next *Config) error {
	var keys []string
	fixed := func(key string, same bool) {
		if !same {
			keys = append(keys, key)
		}
	}
	fixed("node", c.Node == next.Node)
	fixed("log.format", c.Log.Format == next.Log.Format)
	fixed("api.listen", c.API.Listen == next.API.Listen)
	fixed("api.tls", reflect.DeepEqual(c.API.TLS, next.API.TLS))
	fixed("api.trusted_proxies", slices.Equal(c.API.TrustedProxies, next.API.TrustedProxies))
	fixed("admin.listen", c.Admin.Listen == next.Admin.Listen)
	fixed("admin.tls", reflect.DeepEqual(c.Admin.TLS, next.Admin.TLS))
	fixed("store.postgres", c.Store.Postgres == next.Store.Postgres)
	fixed("store.secret_key", c.Store.SecretKey == next.Store.SecretKey)
	fixed("cluster", reflect.DeepEqual(c.Cluster.stated(&c.Admin), next.Cluster.stated(&next.Admin)))
	if len(keys) == 0 {
		return nil
	}
	return fmt.Errorf("%s cannot change while the node runs; undo the change, or restart the node", strings.Join(keys, ", "))
}

// stated leaves out what follows from the admin port, whose change is named by itself.
func (c Cluster) stated(admin *Admin) Cluster {
	if c.Advertise == adminURL(admin) {
		c.Advertise = ""
	}
	return c
}
