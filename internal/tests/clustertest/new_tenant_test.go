package clustertest

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATenantThatOneNodeHasJustCreatedIsKnownToTheOthers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.start(t, "")
	for i, path := range []string{"tenants/%s/balance", "tenants/%s/statement", "tenants/%s/keys", "prices/tenant/%s", "lists/opt-outs?tenant=%s"} {
		name := fmt.Sprint("new", i)
		require.Equal(t, http.StatusOK, s.a.manage(t, "PUT tenants/"+name, "{}").status)
		read := s.b.manage(t, "GET "+fmt.Sprintf(path, name), "")
		require.Equal(t, http.StatusOK, read.status, read.body)
	}
}
