"""Run a project's own tests with the proposed guards watching, and learn which they trip."""
