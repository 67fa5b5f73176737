"""The `fieldmouse` command, and what it needs to reach robots and write reports."""
