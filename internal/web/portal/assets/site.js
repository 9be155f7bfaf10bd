// What the shared modules need to know of the portal. A key's scope is its role.

export const site = { home: 'account', root: '../', api: 'v1', roles: ['read', 'send', 'manage'] };
