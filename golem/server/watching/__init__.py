"""What an operator watches: metrics and telemetry."""
