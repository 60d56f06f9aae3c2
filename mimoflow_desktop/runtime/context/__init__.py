"""What a primitive is given: its call, its run, and what all runs of the process share."""
