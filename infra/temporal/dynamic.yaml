# Temporal would otherwise report its version to its makers.
frontend.enableServerVersionCheck:
  - value: false
