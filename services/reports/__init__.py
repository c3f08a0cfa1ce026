"""Results as HTML, for the web page and for reports: `markup` of one result, and a whole `document` around it."""
