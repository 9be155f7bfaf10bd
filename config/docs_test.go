package config

import (
	"os"
	"reflect"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

func referencePage(t *testing.T) []byte {
	page, err := os.ReadFile("../docs/configuration.md")
	require.NoError(t, err)
	return page
}

func TestReferenceHasEveryKey(t *testing.T) {
	page := referencePage(t)
	var visit func(reflect.Type)
	visit = func(kind reflect.Type) {
		switch kind.Kind() {
		case reflect.Pointer, reflect.Slice:
			visit(kind.Elem())
		case reflect.Struct:
			for key, field := range schemaOf(kind).fields {
				assert.True(t, regexp.MustCompile("[`.]"+key+"[`.]").Match(page), "%s of %s is not documented", key, kind)
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[model.Config]())
}

func TestReferenceExampleLoads(t *testing.T) {
	t.Setenv("SHOP_KEY", "key")
	t.Setenv("SHOP_PASSWORD", "password")
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(referencePage(t))
	assert.Equal(t, "shop", mustParse(t, string(example[1])).TenantByKey("key").Name)
}
