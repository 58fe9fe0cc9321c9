global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: golem  # the rules and the board use this name
    authorization:
      credentials_file: golem.token  # an operator token, beside this file. See docs/monitoring.md
    static_configs:
      - targets: ["127.0.0.1:8402"]

# To have alerts delivered, name an Alertmanager:
# alerting:
#   alertmanagers:
#     - static_configs:
#         - targets: ["127.0.0.1:9093"]
