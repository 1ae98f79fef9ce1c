"""The dashboard. It reads and steers through `Crawl`; the engine runs in another process."""
