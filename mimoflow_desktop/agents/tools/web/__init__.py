"""What the web tools share."""
