import js from '@eslint/js';
import globals from 'globals';

export default [{
  files: ['internal/web/*/assets/**/*.js'],
  languageOptions: { ecmaVersion: 2024, sourceType: 'module', globals: globals.browser },
  rules: {
    ...js.configs.recommended.rules,
    'array-callback-return': 'error',
    eqeqeq: ['error', 'smart'],
    'no-console': 'error',
    'no-eval': 'error',
    'no-implied-eval': 'error',
    'no-promise-executor-return': 'error',
    'no-shadow': 'error',
    'no-template-curly-in-string': 'error',
    'no-unused-vars': ['error', { ignoreRestSiblings: true }],
    'no-var': 'error',
    'prefer-const': 'error',
    // A forgotten variable of one of these names would silently be the window's.
    'no-restricted-globals': ['error', 'close', 'event', 'length', 'name', 'open', 'origin', 'parent', 'self', 'status', 'stop', 'top'],
    'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) =>
      ({ property, message: "Tenants' text must stay text: build elements with h()." }))],
  },
}];
