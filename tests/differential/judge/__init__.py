"""Runs statements on granula and on ClickHouse, and reports where they differ."""
