# Rules about time left or silence use the wall clock. A replay spends its credit by market time, and is meant to die,
# so those about credit and vitality look at live markets only.
groups:
  - name: golem-stack
    rules:
      - alert: GolemServerDown
        expr: up{job="golem"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Golem at {{ $labels.instance }} cannot be scraped.
          description: The stack or its database is down, or the token is wrong. Run golem doctor.

      - alert: GolemUnreadable
        expr: golem_unreadable == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The records of {{ $labels.golem_id }} cannot be read.
          description: The server's log names the record. golem restore goes back to a backup.

      - alert: GolemSilent
        expr: time() - golem_last_commit_timestamp_seconds > 90 + golem_tick_interval_seconds
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.golem_id }} has saved nothing, so nobody watches its stops."
          description: Its worker or Temporal is down. Run golem doctor.

      - alert: GolemNotTicking
        expr: |
          time() - golem_last_tick_timestamp_seconds > 60 + 3 * golem_tick_interval_seconds
          and on (instance, golem_id) golem_lifecycle{lifecycle="active"} == 1
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.golem_id }} is awake, and has missed three ticks."
          description: golem status shows what it waits for.

      - alert: GolemStepFailing
        expr: golem_step_failing == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A step of {{ $labels.golem_id }} keeps failing.
          description: golem status shows the error.

      - alert: GolemStyxBacklog
        expr: golem_styx_outbox_entries > 500
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The outbox of {{ $labels.golem_id }} is over half full.
          description: Styx is out of reach. Trading goes on, but at 1,000 the outbox drops letters.

  - name: golem-life
    rules:
      - alert: GolemFeedStale
        expr: golem_feed_stale == 1 and on (instance, golem_id) golem_info{market="live"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.golem_id }} gets no fresh candles."
          description: golem status shows what the exchange answered.

      - alert: GolemCreditLow
        expr: 6 <= golem_projected_life_hours < 24 and on (instance, golem_id) golem_info{market="live"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.golem_id }} has credit for less than a day."
          description: golem top-up adds more.

      - alert: GolemCreditNearlyGone
        expr: golem_projected_life_hours < 6 and on (instance, golem_id) golem_info{market="live"}
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.golem_id }} has credit for less than 6 hours."
          description: golem top-up adds more.

      - alert: GolemNearDeath
        expr: golem_vitality < 0.15 and on (instance, golem_id) golem_info{market="live"}
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The vitality of {{ $labels.golem_id }} is under 0.15.
          description: golem status shows which clock is running out.

      - alert: GolemStuckDying
        expr: golem_lifecycle{lifecycle="terminal"} == 1
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.golem_id }} has been dying for 15 minutes."
          description: It may be unable to close its positions. golem status shows how far it is.

      - alert: GolemDrawdown
        expr: golem_drawdown_ratio > 0.1 and on (instance, golem_id) golem_info{market="live"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.golem_id }} is over 10% below its peak."
          description: Deposits and withdrawals do not count. golem pause stops its entries.

      - alert: GolemOrdersRejected
        expr: increase(golem_transactions_total{state="rejected"}[15m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: The venue keeps refusing the orders of {{ $labels.golem_id }}.
          description: golem logs shows its reasons.

      - alert: GolemModelFailing
        expr: |
          sum by (instance, golem_id) (increase(golem_inference_requests_total{status!="ok"}[30m])) >= 3
          unless sum by (instance, golem_id) (increase(golem_inference_requests_total{status="ok"}[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The language model does not answer {{ $labels.golem_id }}.
          description: It carries on by its rules. golem doctor tests the model.
