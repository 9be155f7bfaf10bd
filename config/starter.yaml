# Shortwire's configuration. docs/configuration.md lists every key.
#
#   shortwire check --config FILE    reports every fault with its line
#   shortwire serve --config FILE    runs it, and applies it again when it changes
#
# "${NAME}" in a value reads /etc/default/shortwire or the environment, and "${file:PATH}" reads a file.

node:
  data_dir: ./data              # the embedded store

api:
  listen: 127.0.0.1:8080        # tenants' HTTP; 0.0.0.0:8080 opens it to other hosts

admin:
  listen: 127.0.0.1:9090        # the console, metrics and health checks
  # token: "${ADMIN_TOKEN}"     # required unless the port is on loopback

# numbers:
#   default_country: CN         # lets tenants write national numbers

# Ports for tenants that speak smpp, cmpp, sgip or smgp.
listeners:
  - {name: smpp-in, protocol: smpp, listen: 127.0.0.1:2775}

# Your customers. Give this one an API key, a login, or both.
tenants:
  - name: shop
    # api_key: "${SHOP_API_KEY}"    # HTTP
    # login: "900001"               # listeners, and the Kannel and Jasmin endpoints
    # password: "${SHOP_PASSWORD}"
    sender: "10690001"
    # rate: 100                     # parts a second
    # webhook: {url: "https://shop.example.com/sms", secret: "${SHOP_HOOK_SECRET}"}

# Your carriers. Replace the address and the login with those that yours issued.
channels:
  - name: carrier
    protocol: smpp              # smpp, cmpp2, cmpp3, sgip or smgp
    address: 127.0.0.1:12775
    accounts:
      - name: main
        login: up
        password: secret
        connections: 1          # for the whole cluster
        window: 16              # submits awaiting an answer, on each connection
        # rate: 500             # parts a second, for the whole cluster

# Needed with more than one channel. The first route that matches wins.
# routes:
#   - match: {prefix: ["86138"], class: [otp]}
#     channels: [{name: carrier}, {name: backup, tier: 2}]
#   - channels: [{name: carrier, weight: 70}, {name: backup, weight: 30}]

# For several nodes.
# store: {postgres: "${POSTGRES_URL}"}
# cluster: {consul: 127.0.0.1:8500}
