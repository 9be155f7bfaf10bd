package admin

const tenantRemoved, tenantSuspended = "tenant_removed", "tenant_suspended"
