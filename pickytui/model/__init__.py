"""Plain values that all layers share: URLs, reasons, results and how they are packed."""
