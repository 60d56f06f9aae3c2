"""A run in the forms that leave the app: reports, exports and saved results."""
