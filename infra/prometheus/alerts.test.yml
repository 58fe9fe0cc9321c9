# promtool test rules alerts.test.yml
# Each case lists every alert that fires, so the Golems that are well, replays or paused must raise none.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: the stack
    interval: 1m
    input_series:
      - {series: 'up{job="golem", instance="down"}', values: 0x20}
      - {series: 'up{job="golem", instance="restarted"}', values: 1x18 0 0}
      - {series: 'up{job="other", instance="other"}', values: 0x20}
      - {series: 'golem_unreadable{golem_id="ill"}', values: 1x20}
      - {series: 'golem_unreadable{golem_id="well"}', values: 0x20}
      - {series: 'golem_step_failing{golem_id="ill"}', values: 1x20}
      - {series: 'golem_step_failing{golem_id="retried"}', values: 0x19 1}
      - {series: 'golem_styx_outbox_entries{golem_id="ill"}', values: 501x20}
      - {series: 'golem_styx_outbox_entries{golem_id="well"}', values: 500x20}
    promql_expr_test:
      - expr: &firing count by (alertname, golem_id, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="GolemServerDown", instance="down"}', value: 1}
          - {labels: '{alertname="GolemUnreadable", golem_id="ill"}', value: 1}
          - {labels: '{alertname="GolemStepFailing", golem_id="ill"}', value: 1}
          - {labels: '{alertname="GolemStyxBacklog", golem_id="ill"}', value: 1}

  - name: silence
    interval: 1m
    input_series:
      - {series: 'golem_last_commit_timestamp_seconds{golem_id="silent"}', values: 0x20}
      - {series: 'golem_last_commit_timestamp_seconds{golem_id="stuck"}', values: 0+60x20}
      - {series: 'golem_last_commit_timestamp_seconds{golem_id="paused"}', values: 0+60x20}
      - {series: 'golem_last_commit_timestamp_seconds{golem_id="slow"}', values: 0x20}
      - {series: 'golem_last_tick_timestamp_seconds{golem_id="stuck"}', values: 0x20}
      - {series: 'golem_last_tick_timestamp_seconds{golem_id="paused"}', values: 0x20}
      - {series: 'golem_last_tick_timestamp_seconds{golem_id="slow"}', values: 0x20}
      - {series: 'golem_tick_interval_seconds{golem_id="silent"}', values: 40x20}
      - {series: 'golem_tick_interval_seconds{golem_id="stuck"}', values: 40x20}
      - {series: 'golem_tick_interval_seconds{golem_id="paused"}', values: 40x20}
      - {series: 'golem_tick_interval_seconds{golem_id="slow"}', values: 3600x20}
      - {series: 'golem_lifecycle{golem_id="stuck", lifecycle="active"}', values: 1x20}
      - {series: 'golem_lifecycle{golem_id="slow", lifecycle="active"}', values: 1x20}
      - {series: 'golem_lifecycle{golem_id="paused", lifecycle="active"}', values: 0x20}
      - {series: 'golem_lifecycle{golem_id="paused", lifecycle="terminal"}', values: 0x20}
      - {series: 'golem_lifecycle{golem_id="dying", lifecycle="terminal"}', values: 1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="GolemSilent", golem_id="silent"}', value: 1}
          - {labels: '{alertname="GolemNotTicking", golem_id="stuck"}', value: 1}
          - {labels: '{alertname="GolemStuckDying", golem_id="dying"}', value: 1}

  - name: life, which is no alarm in a replay
    interval: 1m
    input_series:
      - {series: 'golem_info{golem_id="ill", market="live"}', values: 1x20}
      - {series: 'golem_info{golem_id="poor", market="live"}', values: 1x20}
      - {series: 'golem_info{golem_id="well", market="live"}', values: 1x20}
      - {series: 'golem_info{golem_id="replay", market="replay"}', values: 1x20}
      - {series: 'golem_projected_life_hours{golem_id="ill"}', values: 5x20}
      - {series: 'golem_projected_life_hours{golem_id="poor"}', values: 6x20}
      - {series: 'golem_projected_life_hours{golem_id="well"}', values: 24x20}
      - {series: 'golem_projected_life_hours{golem_id="replay"}', values: 5x20}
      - {series: 'golem_vitality{golem_id="ill"}', values: 0.14x20}
      - {series: 'golem_vitality{golem_id="well"}', values: 0.15x20}
      - {series: 'golem_vitality{golem_id="replay"}', values: 0.14x20}
      - {series: 'golem_drawdown_ratio{golem_id="ill"}', values: 0.11x20}
      - {series: 'golem_drawdown_ratio{golem_id="well"}', values: 0.1x20}
      - {series: 'golem_drawdown_ratio{golem_id="replay"}', values: 0.11x20}
      - {series: 'golem_feed_stale{golem_id="ill"}', values: 1x20}
      - {series: 'golem_feed_stale{golem_id="well"}', values: 0x20}
      - {series: 'golem_feed_stale{golem_id="replay"}', values: 1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="GolemCreditNearlyGone", golem_id="ill"}', value: 1}
          - {labels: '{alertname="GolemCreditLow", golem_id="poor"}', value: 1}
          - {labels: '{alertname="GolemNearDeath", golem_id="ill"}', value: 1}
          - {labels: '{alertname="GolemDrawdown", golem_id="ill"}', value: 1}
          - {labels: '{alertname="GolemFeedStale", golem_id="ill"}', value: 1}

  - name: the venue and the model
    interval: 1m
    input_series:
      - {series: 'golem_transactions_total{golem_id="ill", state="rejected"}', values: 0+1x20}
      - {series: 'golem_transactions_total{golem_id="well", state="rejected"}', values: 9x20}
      - {series: 'golem_transactions_total{golem_id="well", state="filled"}', values: 0+1x20}
      - {series: 'golem_inference_requests_total{golem_id="ill", status="error"}', values: 0+1x20}
      - {series: 'golem_inference_requests_total{golem_id="ill", status="ok"}', values: 7x20}
      - {series: 'golem_inference_requests_total{golem_id="well", status="error"}', values: 0+1x20}
      - {series: 'golem_inference_requests_total{golem_id="well", status="ok"}', values: 0+1x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="GolemOrdersRejected", golem_id="ill"}', value: 1}
          - {labels: '{alertname="GolemModelFailing", golem_id="ill"}', value: 1}
