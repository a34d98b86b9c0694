"""Live metrics from Prometheus, and firing alerts from it or from Alertmanager."""
