package demo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
)

// RunCluster is Run with three nodes, each a process of binary, on PostgreSQL and
// Consul. Tenants and carriers call node a, which has the ports of the options.
func RunCluster(ctx context.Context, o Options, binary string) (err error) {
	postgres, err := localservice.StartPostgres()
	if err != nil {
		return fmt.Errorf("a cluster needs PostgreSQL: %w", err)
	}
	defer func() { err = errors.Join(err, postgres.Close()) }()
	consul, err := localservice.StartConsul()
	if err != nil {
		return fmt.Errorf("a cluster needs Consul: %w", err)
	}
	defer func() { err = errors.Join(err, consul.Close()) }()
	site := localcluster.Site{Binary: binary, Postgres: postgres.URL(), Consul: consul.Address()}
	if site.Dir, err = os.MkdirTemp("", "shortwire-demo-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(site.Dir)) }()
	world, err := NewWorld(o.Ports, o.Out)
	if err != nil {
		return err
	}
	defer world.Close()

	nodes, err := world.startNodes(ctx, site)
	for _, n := range nodes {
		defer n.Close()
	}
	if err != nil {
		return err
	}
	intro := introduce(nodes)
	if err := o.Out.Print(intro, intro.String()); err != nil {
		return err
	}
	return world.Play(ctx, o.Interval)
}

// startNodes returns the nodes to close, even with an error.
func (w *World) startNodes(ctx context.Context, site localcluster.Site) (nodes []*localcluster.Node, _ error) {
	shared, variables, err := w.sharedBusiness()
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"a", "b", "c"} {
		n, err := site.NewNode(name, slices.Collect(maps.Keys(variables))...)
		if err != nil {
			return nodes, err
		}
		if nodes = append(nodes, n); len(nodes) == 1 {
			maps.Copy(n.Env, variables)
			n.Env["API"], n.Env["ADMIN"] = w.API, w.Admin
			err = n.Push(ctx, shared)
		}
		if err := errors.Join(err, n.Configure(""), n.Start()); err != nil {
			return nodes, err
		}
	}
	for _, n := range nodes {
		if err := n.AwaitReady(ctx); err != nil {
			return nodes, err
		}
	}
	return nodes, nil
}

// sharedBusiness is Business with a reference in place of each port of the gateway,
// since the nodes share a host. variables has the addresses that were replaced.
func (w *World) sharedBusiness() (yaml string, variables map[string]string, err error) {
	variables = map[string]string{"CMPP": w.CMPP, "SMPP": w.SMPP, "SGIP": w.SGIP, "SMGP": w.SMGP, "BOUNCES": w.Bounces}
	for _, s := range w.Suppliers {
		if s.DialBack != "" {
			variables[strings.ToUpper(s.Name)+"_DIAL_BACK"] = s.DialBack
		}
	}
	yaml, err = w.Business()
	for name, address := range variables {
		yaml = strings.ReplaceAll(yaml, strconv.Quote(address), `"${`+name+`}"`)
	}
	return yaml, variables, err
}

// introduction tells the visitor where the nodes are.
type introduction struct {
	Event eventKind     `json:"event"`
	Nodes []nodeAddress `json:"nodes"`
}

type nodeAddress struct {
	Name  string `json:"name"`
	PID   int    `json:"pid"`
	API   string `json:"api"`
	Admin string `json:"admin"`
}

func introduce(nodes []*localcluster.Node) introduction {
	intro := introduction{Event: "cluster"}
	for _, n := range nodes {
		intro.Nodes = append(intro.Nodes, nodeAddress{n.Name, n.PID(), n.Env["API"], n.Env["ADMIN"]})
	}
	return intro
}

func (i introduction) String() string {
	var text strings.Builder
	text.WriteString("Three nodes share the carriers' connections.\n\n")
	for _, n := range i.Nodes {
		fmt.Fprintf(&text, "  Node %s  process %d, api %s, admin %s\n", n.Name, n.PID, n.API, n.Admin)
	}
	fmt.Fprintf(&text, `
Drain or kill node b or c, and watch the others take over:

  curl -X POST 'http://%[1]s/admin/drain?node=b'
  kill -9 %[2]d
  curl 'http://%[1]s/debug/actors?scope=cluster'
`, i.Nodes[0].Admin, i.Nodes[len(i.Nodes)-1].PID)
	return text.String()
}
