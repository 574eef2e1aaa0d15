"""What runs a launch: it schedules the cores, and plans and executes what they issue."""
