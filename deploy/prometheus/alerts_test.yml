# Each alert is quiet at 1m and fires at 7m. Series named good stay just inside the limit.
rule_files: [alerts.yml]
evaluation_interval: 15s
tests:
  - interval: 15s
    input_series:
      - {series: 'shortwire_sessions_bound{channel="mobile", account="bad"}', values: 1x2 0x60}
      - {series: 'shortwire_sessions_bound{channel="mobile", account="good"}', values: 1x60}
      - {series: 'shortwire_sessions_configured{channel="mobile", account="bad"}', values: 4x60}
      - {series: 'shortwire_sessions_configured{channel="mobile", account="good"}', values: 4x60}
    alert_rule_test:
      - {alertname: ShortwireNoConnection, eval_time: 1m}
      - alertname: ShortwireNoConnection
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, channel: mobile, account: bad}
            exp_annotations:
              summary: mobile/bad has no connection to its carrier.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirenoconnection
  - interval: 15s
    input_series:
      - {series: 'shortwire_disconnects_total{channel="mobile", account="bad", reason="network_error"}', values: 0x4 0+2x60}
      - {series: 'shortwire_disconnects_total{channel="mobile", account="good", reason="network_error"}', values: 0+1x60}
      - {series: 'shortwire_disconnects_total{channel="mobile", account="bad", reason="idle"}', values: 0+9x60}
      - {series: 'shortwire_disconnects_total{channel="mobile", account="good", reason="idle"}', values: 0+9x60}
    alert_rule_test:
      - {alertname: ShortwireFrequentDisconnects, eval_time: 1m}
      - alertname: ShortwireFrequentDisconnects
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, channel: mobile, account: bad}
            exp_annotations:
              summary: mobile/bad lost over 5 connections in a minute.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirefrequentdisconnects
  - interval: 15s
    input_series:
      - {series: 'shortwire_session_lifetime_seconds_sum{channel="mobile", account="bad"}', values: 0+1700x60}
      - {series: 'shortwire_session_lifetime_seconds_sum{channel="mobile", account="good"}', values: 0+1900x60}
      - {series: 'shortwire_session_lifetime_seconds_count{channel="mobile", account="bad"}', values: 0+1x60}
      - {series: 'shortwire_session_lifetime_seconds_count{channel="mobile", account="good"}', values: 0+1x60}
      - {series: 'shortwire_session_expected_lifetime_seconds{channel="mobile", account="bad"}', values: 3600x60}
      - {series: 'shortwire_session_expected_lifetime_seconds{channel="mobile", account="good"}', values: 3600x60}
    alert_rule_test:
      - {alertname: ShortwireShortSessions, eval_time: 1m}
      - alertname: ShortwireShortSessions
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, channel: mobile, account: bad}
            exp_annotations:
              summary: Sessions of mobile/bad last under half as long as expected.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireshortsessions
  - interval: 15s
    input_series:
      - {series: 'shortwire_reconnect_exhausted_total{channel="mobile", account="bad"}', values: 0x8 1x60}
      - {series: 'shortwire_reconnect_exhausted_total{channel="mobile", account="good"}', values: 3x60}
    alert_rule_test:
      - {alertname: ShortwireRetriesExhausted, eval_time: 1m}
      - alertname: ShortwireRetriesExhausted
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, channel: mobile, account: bad}
            exp_annotations:
              summary: mobile/bad has failed to log in too many times in a row.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireretriesexhausted
  - interval: 15s
    input_series:
      - {series: 'shortwire_keepalive_latency_seconds_bucket{channel="mobile", account="bad", le="5"}', values: 0+985x60}
      - {series: 'shortwire_keepalive_latency_seconds_bucket{channel="mobile", account="good", le="5"}', values: 0+995x60}
      - {series: 'shortwire_keepalive_latency_seconds_bucket{channel="mobile", account="bad", le="10"}', values: 0+1000x60}
      - {series: 'shortwire_keepalive_latency_seconds_bucket{channel="mobile", account="good", le="10"}', values: 0+1000x60}
      - {series: 'shortwire_keepalive_latency_seconds_bucket{channel="mobile", account="bad", le="+Inf"}', values: 0+1000x60}
      - {series: 'shortwire_keepalive_latency_seconds_bucket{channel="mobile", account="good", le="+Inf"}', values: 0+1000x60}
    alert_rule_test:
      - {alertname: ShortwireSlowKeepalives, eval_time: 1m}
      - alertname: ShortwireSlowKeepalives
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, channel: mobile, account: bad}
            exp_annotations:
              summary: mobile/bad takes over 5 s to answer keepalives (p99).
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireslowkeepalives
  - interval: 15s
    input_series:
      - {series: 'shortwire_submit_results_total{channel="mobile", account="bad", result="success"}', values: 0+985x60}
      - {series: 'shortwire_submit_results_total{channel="mobile", account="good", result="success"}', values: 0+995x60}
      - {series: 'shortwire_submit_results_total{channel="mobile", account="bad", result="timeout"}', values: 0+15x60}
      - {series: 'shortwire_submit_results_total{channel="mobile", account="good", result="timeout"}', values: 0+5x60}
    alert_rule_test:
      - {alertname: ShortwireLowSubmitSuccess, eval_time: 1m}
      - alertname: ShortwireLowSubmitSuccess
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, channel: mobile, account: bad}
            exp_annotations:
              summary: mobile/bad accepts under 99% of submits.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirelowsubmitsuccess
  - interval: 15s
    input_series:
      - {series: 'shortwire_submit_latency_seconds_bucket{channel="mobile", account="bad", le="2"}', values: 0+940x60}
      - {series: 'shortwire_submit_latency_seconds_bucket{channel="mobile", account="good", le="2"}', values: 0+960x60}
      - {series: 'shortwire_submit_latency_seconds_bucket{channel="mobile", account="bad", le="10"}', values: 0+1000x60}
      - {series: 'shortwire_submit_latency_seconds_bucket{channel="mobile", account="good", le="10"}', values: 0+1000x60}
      - {series: 'shortwire_submit_latency_seconds_bucket{channel="mobile", account="bad", le="+Inf"}', values: 0+1000x60}
      - {series: 'shortwire_submit_latency_seconds_bucket{channel="mobile", account="good", le="+Inf"}', values: 0+1000x60}
    alert_rule_test:
      - {alertname: ShortwireSlowSubmits, eval_time: 1m}
      - alertname: ShortwireSlowSubmits
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, channel: mobile, account: bad}
            exp_annotations:
              summary: mobile/bad takes over 2 s to answer submits (p95).
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireslowsubmits
  - interval: 15s
    input_series:
      - {series: 'shortwire_breaker_state{channel="mobile", account="bad"}', values: 0x60}
      - {series: 'shortwire_breaker_state{channel="mobile", account="good"}', values: 0x60}
      - {series: 'shortwire_breaker_openings_total{channel="mobile", account="bad"}', values: 0x24 1x60}
      - {series: 'shortwire_breaker_openings_total{channel="mobile", account="good"}', values: 2x60}
    alert_rule_test:
      - {alertname: ShortwireBreakerOpen, eval_time: 1m}
      - alertname: ShortwireBreakerOpen
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, channel: mobile, account: bad}
            exp_annotations:
              summary: The breaker of mobile/bad has opened.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirebreakeropen
  - interval: 15s
    input_series:
      - {series: 'shortwire_queue_oldest_age_seconds{kind="send", route="default", class="otp"}', values: 0+15x60}
      - {series: 'shortwire_queue_oldest_age_seconds{kind="send", route="default", class="transactional"}', values: 0+15x60}
      - {series: 'shortwire_queue_oldest_age_seconds{kind="send", route="default", class="marketing"}', values: 0+15x60}
    alert_rule_test:
      - {alertname: ShortwireOldMessages, eval_time: 1m}
      - alertname: ShortwireOldMessages
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, route: default, class: otp}
            exp_annotations:
              summary: otp messages of route default have waited too long.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireoldmessages
  - interval: 15s
    input_series:
      - {series: 'shortwire_delivery_fall{channel="mobile", network="460-01"}', values: _x8 0.6x60}
    alert_rule_test:
      - {alertname: ShortwireDeliveryFell, eval_time: 1m}
      - alertname: ShortwireDeliveryFell
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, channel: mobile, network: 460-01}
            exp_annotations:
              summary: Delivery by mobile to network 460-01 has fallen sharply.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwiredeliveryfell
  - interval: 15s
    input_series:
      - {series: 'shortwire_marketing_holds', values: 0x8 1x60}
    alert_rule_test:
      - {alertname: ShortwireMarketingHeld, eval_time: 1m}
      - alertname: ShortwireMarketingHeld
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Marketing is held because a carrier banned an account.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwiremarketingheld
  - interval: 15s
    input_series:
      - {series: 'shortwire_events_set_aside_total', values: 5x8 6x60}
    alert_rule_test:
      - {alertname: ShortwireEventsSetAside, eval_time: 1m}
      - alertname: ShortwireEventsSetAside
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Receipts or replies that a tenant never took were set aside.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireeventssetaside
  - interval: 15s
    input_series:
      - {series: 'shortwire_store_failures_total{instance="bad"}', values: 0x8 0+5x60}
      - {series: 'shortwire_store_failures_total{instance="good"}', values: 7x60}
    alert_rule_test:
      - {alertname: ShortwireStoreFailing, eval_time: 1m}
      - alertname: ShortwireStoreFailing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations:
              summary: bad cannot store messages.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirestorefailing
  - interval: 15s
    input_series:
      - {series: 'shortwire_store_damaged_places{instance="bad"}', values: 0x8 2x60}
      - {series: 'shortwire_store_damaged_places{instance="good"}', values: 0x68}
    alert_rule_test:
      - {alertname: ShortwireStoreDamaged, eval_time: 1m}
      - alertname: ShortwireStoreDamaged
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations:
              summary: bad has found damage in its store.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwirestoredamaged
  - interval: 15s
    input_series:
      - {series: 'shortwire_admission_refused_total{code="disk_full"}', values: 0x8 0+5x60}
      - {series: 'shortwire_admission_refused_total{code="blocked"}', values: 0+5x60}
    alert_rule_test:
      - {alertname: ShortwireOverloaded, eval_time: 1m}
      - alertname: ShortwireOverloaded
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, code: disk_full}
            exp_annotations:
              summary: Messages are being refused with disk_full.
              runbook_url: https://github.com/shortwire-sms/shortwire/blob/main/docs/operations.md#shortwireoverloaded
