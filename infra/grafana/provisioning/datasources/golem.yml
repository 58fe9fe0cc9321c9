apiVersion: 1
datasources:
  - name: Golem's Prometheus
    uid: golem-prometheus
    type: prometheus
    access: proxy
    url: $GOLEM_PROMETHEUS_URL
    jsonData:
      timeInterval: 15s
