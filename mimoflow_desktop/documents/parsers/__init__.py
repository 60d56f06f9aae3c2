"""The parsers. Only the child process imports them, each when it meets that format."""
