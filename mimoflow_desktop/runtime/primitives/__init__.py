"""What each kind of call does when it runs live."""
