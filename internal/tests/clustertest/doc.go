// Package clustertest tests whole clusters: nodes as processes, on real PostgreSQL
// and Consul, between simulated tenants and carriers that count what they see.
package clustertest
