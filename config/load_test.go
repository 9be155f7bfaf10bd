package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStarterLoads(t *testing.T) {
	c, err := Parse([]byte(Starter), "")
	require.NoError(t, err)
	require.Equal(t, "default", c.Routes[0].Name)
}
