package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	// treeTimeout is how long the cluster's tree waits for a node.
	treeTimeout = 2 * time.Second
	// forwardTimeout is how long another node may take to begin its answer. It
	// leaves room for a profile.
	forwardTimeout = 2 * time.Minute
	maxTreeBytes   = 32 << 20

	unreachable = "unreachable"
)

var errNoLease = errors.New("it holds no lease, so it has stopped or is cut off from PostgreSQL")

// carryOut runs a route on the node that the query names, by default this one.
func carryOut(c *call, route route) error {
	name := c.params.String("node")
	if name == "" || name == c.config.Node.Name || route.access >= public {
		return route.handle(c)
	}
	members, _ := c.Node.Members()
	var found *cluster.Member
	for i := range members {
		// Consul may still list a node that has come back at another address.
		if members[i].Name == name && (found == nil || members[i].Leased) {
			found = &members[i]
		}
	}
	if found == nil {
		return notFound("node", "there is no node %.100q", name)
	}
	return forward(c, found)
}

func forward(c *call, to *cluster.Member) error {
	response, err := relay(c, c.ctx, to, "node")
	if err != nil {
		return problem(http.StatusBadGateway, "node_unreachable", "node", "%s did not answer: %v", to.Name, err)
	}
	defer response.Body.Close()
	response.Header.Del("Connection")
	maps.Copy(c.w.Header(), response.Header)
	c.w.WriteHeader(response.StatusCode)
	if _, err := io.Copy(c.w, response.Body); err != nil {
		panic(http.ErrAbortHandler) // Half an export must not look whole.
	}
	return nil
}

// relay repeats the request to a member, with the caller's token. It leaves out the
// parameter that asked for this, so the member passes it on no further.
func relay(c *call, ctx context.Context, to *cluster.Member, without string) (*http.Response, error) {
	// An entry in Consul is not enough to be sent an operator's token.
	if !to.Leased {
		return nil, errNoLease
	}
	query := c.r.URL.Query()
	query.Del("node")
	query.Del(without)
	target := strings.TrimSuffix(to.AdminURL, "/") + (&url.URL{Path: c.r.URL.Path, RawPath: c.r.URL.RawPath, RawQuery: query.Encode()}).RequestURI()
	request, err := http.NewRequestWithContext(ctx, c.r.Method, target, nil)
	if err != nil {
		return nil, err
	}
	if c.r.Method != http.MethodGet {
		request.Body, request.ContentLength = c.r.Body, c.r.ContentLength
	}
	for _, name := range []string{"Authorization", "Content-Type", "Accept", "If-Match"} {
		request.Header[name] = c.r.Header[name]
	}
	peers, err := peerTransport(c.config.Admin.TLS)
	if err != nil {
		return nil, err
	}
	return peers.RoundTrip(request)
}

// peerTransport uses no proxy and follows no redirect. Where the admin port asks
// for clients' certificates, nodes show and trust the same as it does.
func peerTransport(own *model.ServerTLS) (peers *http.Transport, err error) {
	peers = &http.Transport{DisableKeepAlives: true, ResponseHeaderTimeout: forwardTimeout, TLSHandshakeTimeout: headerTimeout}
	peers.DialContext = (&net.Dialer{Timeout: treeTimeout}).DialContext
	if own != nil && own.ClientCA != "" {
		peers.TLSClientConfig, err = transport.ClientTLS(&model.ClientTLS{CA: own.ClientCA, Cert: own.Cert, Key: own.Key})
	}
	return peers, err
}

// clusterTree asks every node the same query at once.
func clusterTree(c *call, query status.Query) status.Node {
	ctx, cancel := context.WithTimeout(c.ctx, treeTimeout)
	defer cancel()
	members, self := c.Node.Members()
	root := status.Node{
		Name: c.config.Cluster.Service, Kind: "cluster", State: "up",
		Children: make([]status.Node, len(members)), ChildTotal: len(members), ChildStates: map[string]int{},
	}
	var asking sync.WaitGroup
	for i := range members {
		asking.Go(func() {
			var tree status.Node
			var err error
			if members[i].ID == self {
				tree, err = c.Gateway.Tree(query)
			} else {
				tree, err = treeOf(c, ctx, &members[i])
			}
			root.Children[i] = nodeTree(&members[i], tree, err)
		})
	}
	asking.Wait()
	for i := range root.Children {
		root.ChildStates[root.Children[i].State]++
	}
	if root.ChildStates[unreachable] > 0 {
		root.State = "degraded"
	}
	return root
}

func treeOf(c *call, ctx context.Context, m *cluster.Member) (tree status.Node, err error) {
	response, err := relay(c, ctx, m, "scope")
	if err != nil {
		return tree, err
	}
	defer response.Body.Close()
	body := io.LimitReader(response.Body, maxTreeBytes)
	switch response.StatusCode {
	case http.StatusOK:
		err = json.UnmarshalRead(body, &tree)
		return tree, err
	case http.StatusNotFound:
		return tree, status.ErrNotFound
	}
	var refusal view.Problem
	_ = json.UnmarshalRead(body, &refusal) // The status says enough without it.
	return tree, fmt.Errorf("it answered %s: %s", response.Status, refusal.Detail)
}

// nodeTree puts a node in the place of its gateway, or above the actor at a path.
func nodeTree(m *cluster.Member, tree status.Node, err error) status.Node {
	switch {
	case errors.Is(err, status.ErrNotFound):
		tree = status.Node{}
	case err != nil:
		return status.Node{Name: m.Name, Kind: "node", State: unreachable, LastError: err.Error()}
	case tree.Path != "":
		tree = status.Node{Children: []status.Node{tree}, ChildTotal: 1}
	}
	if tree.Name, tree.Kind, tree.State = m.Name, "node", "up"; m.Draining {
		tree.State = "draining"
	}
	return tree
}
