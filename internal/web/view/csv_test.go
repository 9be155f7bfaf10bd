package view

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
)

func TestNoCellIsAFormula(t *testing.T) {
	var out strings.Builder
	table := NewCSV(&out, "a", "b")
	table.Row("=1", "+1", "-1", "@a", "\t=1", "＝1", "a=1", "", `a,"b"`)
	require.NoError(t, table.Flush())
	require.Equal(t, "\uFEFFa,b\n'=1,'+1,'-1,'@a,'\t=1,'＝1,a=1,,\"a,\"\"b\"\"\"\n", out.String())
}

func TestOnlyAnOperatorsTableHasSuppliers(t *testing.T) {
	rows := []usage.Row{{Key: usage.Key{Day: 20270301, Channel: "mobile"}, Values: usage.Values{usage.BillableParts: 7}}}
	var operator strings.Builder
	require.NoError(t, OfOperatorUsage(rows, &model.Config{Billing: model.Billing{TimeZone: model.Zone{Location: time.UTC}}}).WriteCSV(&operator))
	require.Contains(t, operator.String(), ",mobile,7,")
	require.Empty(t, OfTenantUsage(rows, &model.Config{Billing: model.Billing{TimeZone: model.Zone{Location: time.UTC}}}).Items)
}
