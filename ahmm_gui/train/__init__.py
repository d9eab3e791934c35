"""The Train workspace: training in the background, and the model library."""
