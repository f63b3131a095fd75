"""UDPipe's REST API, and a web page over it."""
