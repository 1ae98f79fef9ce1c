"""One HTTP request: connections, cookies, proxies and the body."""
