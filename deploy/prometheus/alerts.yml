# Alerts for Shortwire. Test them with: promtool test rules alerts_test.yml
groups:
  - name: shortwire-connection
    rules:
      - alert: ShortwireNoConnection
        expr: |
          sum by (channel, account) (shortwire_sessions_bound) == 0
          and sum by (channel, account) (shortwire_sessions_configured) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.channel }}/{{ $labels.account }} has no connection to its carrier."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirenoconnection
      - alert: ShortwireFrequentDisconnects
        expr: |
          sum by (channel, account) (increase(shortwire_disconnects_total{reason!~"idle|reconfigured|restarted|removed|released|shutdown"}[1m])) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }}/{{ $labels.account }} lost over 5 connections in a minute."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirefrequentdisconnects
      - alert: ShortwireShortSessions
        expr: |
          sum by (channel, account) (increase(shortwire_session_lifetime_seconds_sum[1h]))
            / sum by (channel, account) (increase(shortwire_session_lifetime_seconds_count[1h]))
            < max by (channel, account) (shortwire_session_expected_lifetime_seconds) / 2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Sessions of {{ $labels.channel }}/{{ $labels.account }} last under half as long as expected."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireshortsessions
      - alert: ShortwireRetriesExhausted
        expr: |
          sum by (channel, account) (increase(shortwire_reconnect_exhausted_total[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.channel }}/{{ $labels.account }} has failed to log in too many times in a row."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireretriesexhausted
      - alert: ShortwireSlowKeepalives
        expr: |
          histogram_quantile(0.99, sum by (channel, account, le) (rate(shortwire_keepalive_latency_seconds_bucket[10m]))) > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }}/{{ $labels.account }} takes over 5 s to answer keepalives (p99)."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireslowkeepalives
  - name: shortwire-messages
    rules:
      - alert: ShortwireLowSubmitSuccess
        expr: |
          sum by (channel, account) (rate(shortwire_submit_results_total{result="success"}[5m]))
            / sum by (channel, account) (rate(shortwire_submit_results_total[5m])) < 0.99
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.channel }}/{{ $labels.account }} accepts under 99% of submits."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirelowsubmitsuccess
      - alert: ShortwireSlowSubmits
        expr: |
          histogram_quantile(0.95, sum by (channel, account, le) (rate(shortwire_submit_latency_seconds_bucket[5m]))) > 2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }}/{{ $labels.account }} takes over 2 s to answer submits (p95)."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireslowsubmits
      - alert: ShortwireBreakerOpen
        expr: |
          sum by (channel, account) (shortwire_breaker_state == 1)
          or sum by (channel, account) (increase(shortwire_breaker_openings_total[2m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "The breaker of {{ $labels.channel }}/{{ $labels.account }} has opened."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirebreakeropen
      - alert: ShortwireOldMessages
        expr: |
          max by (route, class) (shortwire_queue_oldest_age_seconds{kind="send", class="otp"}) > 60
          or max by (route, class) (shortwire_queue_oldest_age_seconds{kind="send", class="transactional"}) > 600
          or max by (route, class) (shortwire_queue_oldest_age_seconds{kind="send", class="marketing"}) > 86400
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.class }} messages of route {{ $labels.route }} have waited too long."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireoldmessages
      - alert: ShortwireDeliveryFell
        expr: |
          max by (channel, network) (shortwire_delivery_fall) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Delivery by {{ $labels.channel }} to network {{ $labels.network }} has fallen sharply."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwiredeliveryfell
      - alert: ShortwireMarketingHeld
        expr: |
          max(shortwire_marketing_holds) > 0
        labels: {severity: warning}
        annotations:
          summary: "Marketing is held because a carrier banned an account."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwiremarketingheld
      - alert: ShortwireEventsSetAside
        expr: |
          sum(increase(shortwire_events_set_aside_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Receipts or replies that a tenant never took were set aside."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireeventssetaside
  - name: shortwire-store
    rules:
      - alert: ShortwireStoreFailing
        expr: |
          sum by (instance) (increase(shortwire_store_failures_total[1m])) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot store messages."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirestorefailing
      - alert: ShortwireStoreDamaged
        expr: |
          max by (instance) (shortwire_store_damaged_places) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has found damage in its store."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirestoredamaged
      - alert: ShortwireOverloaded
        expr: |
          sum by (code) (increase(shortwire_admission_refused_total{code=~"queue_full|disk_full"}[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Messages are being refused with {{ $labels.code }}."
          runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireoverloaded
