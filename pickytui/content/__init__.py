"""From bytes to a title, text and links. Nothing here touches the network or the crawl file."""
