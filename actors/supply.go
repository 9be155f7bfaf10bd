package actors

import (
	"context"
	"net"
	"reflect"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/internal/transport"
)

// supply is all that a supplier is made from, as data that can be compared.
type supply struct {
	protocol *supplier.Protocol
	// account lacks its TLS and its Dial, which come from target.
	account supplier.Account
	target  transport.Target
}

func supplyOf(c *model.Channel, a *model.Account) *supply {
	return &supply{
		protocol: c.Supplier, target: transport.Target{SourceAddress: a.SourceAddress, Proxy: string(a.Proxy), TLS: a.TLS},
		account: supplier.Account{
			ID: a.ID, Address: a.Address, Login: a.Login, Password: a.Password, Options: a.Options.(supplier.Options),
			BaseNumber: c.BaseNumber, Window: a.Window * a.Connections, PublicURL: a.PublicURL, CallbackURL: a.CallbackURL, Key: a.Key,
		},
	}
}

// open fails when the files that the TLS settings name cannot be read.
func (s *supply) open(network transport.Network) (_ supplier.Supplier, err error) {
	account := s.account
	if account.TLS, err = transport.ClientTLS(s.target.TLS); err != nil {
		return nil, err
	}
	account.Dial = func(ctx context.Context, address string) (net.Conn, error) {
		return transport.Dial(ctx, network, transport.Target{Addresses: []string{address}, SourceAddress: s.target.SourceAddress, Proxy: s.target.Proxy})
	}
	return s.protocol.New(&account), nil
}

// sharedSupplier is the one supplier that an account's workers and callbacks use on
// this node, so that they share its connections and tokens. It is safe for concurrent use.
type sharedSupplier struct {
	mu       sync.Mutex
	madeFrom *supply
	supplier supplier.Supplier
}

// get makes it anew when the settings have changed. Requests under way finish on the old one.
func (s *sharedSupplier) get(wanted *supply, network transport.Network) (supplier.Supplier, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if wanted != s.madeFrom && !reflect.DeepEqual(wanted, s.madeFrom) {
		fresh, err := wanted.open(network)
		if err != nil {
			return nil, err
		}
		if s.supplier != nil {
			s.supplier.Close()
		}
		s.supplier = fresh
	}
	s.madeFrom = wanted
	return s.supplier, nil
}

func (s *sharedSupplier) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.supplier != nil {
		s.supplier.Close()
	}
}
