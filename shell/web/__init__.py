"""The web page: `static` files with no build step, which show the `fragments` that `over_http` serves."""
