"""Where dwim and its plug-ins were installed from (`source`), and whether that has something newer (`checking`)."""
