// What the shared modules need to know of the console.

export const site = { home: 'overview', root: '', api: 'admin', roles: ['viewer', 'support', 'operator'] };
