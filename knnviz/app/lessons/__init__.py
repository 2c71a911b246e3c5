"""Lessons are the TOML files in this folder, and those in the folder that KNNVIZ_LESSONS names."""
