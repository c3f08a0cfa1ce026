"""The built-in capabilities, each with its phrases. They are found through the same entry point as plug-ins."""
