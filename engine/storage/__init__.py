"""What is kept on disk: projects, recovery copies, settings, the model library and training runs."""
