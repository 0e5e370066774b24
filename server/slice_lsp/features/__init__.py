"""The handlers of the protocol's requests and notifications."""
