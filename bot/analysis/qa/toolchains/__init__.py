"""The commands that usually set up and test a project, one module for each language."""
