"""Language models behind one small protocol, and the embedder that grounds conditions."""
