"""A planned task as a page that people play, and a server for one computer."""
