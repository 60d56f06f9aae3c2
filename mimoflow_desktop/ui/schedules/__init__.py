"""Schedules in the window: their list in the sidebar, their dialog, and the timer that fires them."""
