"""Simulated worlds that train and judge the firmware's own code."""
