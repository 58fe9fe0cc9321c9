apiVersion: 1
providers:
  - name: golem
    type: file
    options:
      path: $GOLEM_GRAFANA_BOARDS
