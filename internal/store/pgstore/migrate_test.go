package pgstore

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestNodesStartTogether(t *testing.T) {
	t.Parallel()
	url, codes := postgres.Database(t), make([]uint16, 4)
	var group errgroup.Group
	for i := range codes {
		group.Go(func() error {
			s, err := Open(t.Context(), url, Options{})
			if err != nil {
				return err
			}
			codes[i] = s.Code()
			return s.Close()
		})
	}
	require.NoError(t, group.Wait())
	for i, code := range codes {
		require.NotContains(t, codes[:i], code)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	url := postgres.Database(t)
	require.NoError(t, open(t, url).data.exec(t.Context(), "INSERT INTO schema_versions (version_id, is_applied) VALUES (999, true)"))
	_, err := Open(t.Context(), url, Options{})
	require.ErrorContains(t, err, "version 999, newer")
}
