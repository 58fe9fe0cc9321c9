"""What an operator watches, and takes away: metrics, telemetry and the export."""
