"""What the live sources share: windows, baselines, kept answers and gaps."""
