"""Results to a document, and a document to each output."""
